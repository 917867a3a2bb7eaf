# docker compose up -d --scale worker=4
# docker compose run --rm worker crawl https://example.org/
name: siftnet

x-siftnet: &siftnet
  build: .
  init: true
  restart: unless-stopped
  environment: &environment
    REDIS_URL: redis://redis:6379/0
    MONGO_URI: mongodb://mongo:27017/siftnet
  volumes:
    - data:/data
  networks: [databases, outside]
  depends_on:
    redis:
      condition: service_healthy
    mongo:
      condition: service_healthy

services:
  worker:
    <<: *siftnet
    command: [worker]
    # Longer than a worker's drain.
    stop_grace_period: 70s

  # The console, at http://localhost:8000/. It starts only with CRAWLER_TOKEN set, in .env or the environment.
  serve:
    <<: *siftnet
    command: [serve, --host, 0.0.0.0, --allow-host, serve]
    environment:
      <<: *environment
      CRAWLER_TOKEN: ${CRAWLER_TOKEN:-}
    ports:
      - "127.0.0.1:8000:8000"
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 10s
      retries: 6

  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes:
      - redis:/data
    networks: [databases]
    healthcheck:
      # redis-cli exits 0 on an error reply, such as LOADING, unless it is given -e.
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      timeout: 3s
      retries: 20

  mongo:
    # MongoDB 8 crashes or refuses to start on Linux 6.19 to 7.0.13 (SERVER-121912); 7.0 has another allocator.
    image: mongo:${MONGO_VERSION:-7.0}
    restart: unless-stopped
    volumes:
      - mongo:/data/db
    networks: [databases]
    healthcheck:
      test: [CMD, mongosh, --quiet, --eval, "db.adminCommand('ping')"]
      interval: 10s
      timeout: 10s
      retries: 12

networks:
  outside:
  databases:
    internal: true

volumes:
  data:
  redis:
  mongo:
