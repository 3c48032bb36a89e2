#!/usr/bin/env bash
# Sets up this machine, builds htmgen, and then generates, co-simulates and budgets the smallest
# core on built-in data.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

scripts/setup.sh
find_htmgen
show generate tiny --out out/tiny
show cosim tiny --rtl out/tiny
show estimate tiny
printf '\nThe Verilog is in %s, and the program is %s.\n' "$root/out/tiny" "$HTMGEN"
