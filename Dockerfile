FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 \
    CRAWLER_DATA=/data/crawl-data \
    SCRAPY_SETTINGS_MODULE=crawler.settings

COPY . /src
RUN pip install --no-cache-dir "/src[all]" \
    && useradd --create-home siftnet \
    && install -d -o siftnet /data

USER siftnet
WORKDIR /data
VOLUME /data

ENTRYPOINT ["crawler"]
CMD ["worker"]
