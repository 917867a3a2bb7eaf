#!/bin/sh
# Moves a crawl from ./crawl-data to Redis and MongoDB, and makes its next run there.
# Usage: REDIS_URL=redis://queue.internal MONGO_URI=mongodb://store.internal/siftnet sh scale_out.sh CRAWL SEED [OPTIONS]
# Every machine that runs `crawler worker` with the same two variables takes a share of the work.
set -e
: "${REDIS_URL:?set it to your Redis server}" "${MONGO_URI:?set it to your MongoDB database}"
crawl=${1:?name the crawl}
shift

crawler migrate --from crawl-data --crawl "$crawl"
crawler crawl "$@" --crawl "$crawl"
