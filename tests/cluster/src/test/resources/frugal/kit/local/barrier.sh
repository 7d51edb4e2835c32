#!/bin/sh
# A peer of a bulk-synchronous job: at each of three steps it waits until PEERS have arrived.
set -eu

for step in 1 2 3; do
    mkdir -p "$MEETING/$step"
    touch "$MEETING/$step/$CONTAINER_ID"
    while [ "$(find "$MEETING/$step" -type f | wc -l)" -lt "$PEERS" ]; do
        sleep 0.3
    done
done
