#!/usr/bin/env bash
# The long run of `cla`: all 10,320 rows of NAB's nyc_taxi.csv, with the model, the simulator and
# Verilator side by side. Needs jq. Exits 1 on a mismatch.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

data=${1:-.}/data/realKnownCause/nyc_taxi.csv
require_files "$0 NAB_DIR, which holds data/realKnownCause/nyc_taxi.csv" "$data"
find_htmgen
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$HTMGEN" cosim cla --data "$data" --json | tee "$work/cosim"
expect "steps" '.[0].steps' '. == 10320' "$work/cosim"
expect "results that equal the model's" '.[0].results_compared' '. >= 10320' "$work/cosim"
expect "mismatches" '.[0].mismatches' '. == 0' "$work/cosim"

# Verilator equalled the simulator on every port in every cycle, so the faster one can keep time.
"$HTMGEN" stream cla --data "$data" --engine sim --out "$work/rows.csv" --json | tee "$work/stream"
expect "cycles a step, learning" '.[0].cycles_per_step' '. <= 1000' "$work/stream"
conclude
