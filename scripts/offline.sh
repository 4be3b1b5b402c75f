#!/usr/bin/env bash
# Runs a command with loopback as its only network. vLLM 0.10.2's engine opens a port on every
# interface, whatever --host says. Needs Linux, with `unshare` and `ip`.
set -euo pipefail
HF_HUB_OFFLINE=1 exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
