#!/bin/sh
# Looks at the lists of sources.csv every hour, and announces the new notices on a subject.
# Usage: NOTIFY_URL=wecombot://KEY sh daily_watch.sh
# The watch and the schedule are stored, so after a restart `crawler worker` is enough.
set -e

# The single quotes keep the receiver's key out of the store: the worker reads the variable.
crawler watch add 算力 '数据中心 OR 算力 -中标' --notify '${NOTIFY_URL}'
crawler schedule add --sources sources.csv --newer-than 30d --revisit new --every 1h
exec crawler worker
