#!/usr/bin/env bash
# The long regression: 200 random configs, with the model, the simulator and Verilator side by side.
# Arguments go to `htmgen regress`, such as --family cla, --seed 2, --shard 3/8 or --junit FILE.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

find_htmgen
exec "$HTMGEN" regress --count 200 "$@"
