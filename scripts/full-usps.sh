#!/usr/bin/env bash
# The long run: trains `usps` on all 7291 patterns and tests on all 2007, with the model, the
# simulator and Verilator side by side. Needs jq. Exits 1 on a mismatch.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

data=${1:-.}
require_files "$0 DATA_DIR, which holds USPS as zip.train.gz and zip.test.gz" \
    "$data"/zip.{train,test}.gz
usps=(usps --data "$data/zip.train.gz" --test "$data/zip.test.gz" --in-order --json)
find_htmgen
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$HTMGEN" cosim "${usps[@]}" | tee "$work/cosim"
expect "training patterns" '.[0].patterns' '. == 7291' "$work/cosim"
expect "results that equal the model's" '.[0].results_compared' '. >= 2007' "$work/cosim"
expect "mismatches" '.[0].mismatches' '. == 0' "$work/cosim"

# Verilator equalled the simulator on every port in every cycle, so the faster one can keep score.
"$HTMGEN" train "${usps[@]}" --engine sim | tee "$work/train"
expect "correct, of 2007" '.[0].correct' '. == 1938' "$work/train"
conclude
