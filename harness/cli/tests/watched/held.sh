#!/bin/sh
# Shard 1 waits while the file `hold` exists, so that a job can be killed half way.
while [ "$2" = 1 ] && [ -e hold ]; do sleep 0.1; done
echo "{\"counters\": [{\"name\": \"work\", \"value\": $COST, \"exact\": true}]}" >"$1"
