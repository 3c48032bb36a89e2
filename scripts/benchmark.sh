#!/usr/bin/env bash
# Times every command on every engine, at three sizes. An argument picks the jobs that hold it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/setup.sh" --tests
find_htmgen
python3 "$root/scripts/benchmark.py" "$@"
