# The first stage has a C compiler, which the image itself does without.
FROM python:3.12 AS build
COPY . /src
RUN python -m venv /opt/siftnet && /opt/siftnet/bin/pip install --no-cache-dir "/src[all]"

FROM python:3.12-slim
COPY --from=build /opt/siftnet /opt/siftnet
RUN useradd --create-home siftnet && install -d -o siftnet /data

ENV PATH=/opt/siftnet/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    CRAWLER_DATA=/data/crawl-data \
    SCRAPY_SETTINGS_MODULE=crawler.settings

USER siftnet
WORKDIR /data
VOLUME /data

ENTRYPOINT ["crawler"]
CMD ["worker"]
