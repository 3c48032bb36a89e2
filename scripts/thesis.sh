#!/usr/bin/env bash
# Remakes the tables and plots of docs/thesis.md: Tables 3.3 to 3.10 of Karli's thesis, its memory
# budget, and temporal against random groups. Fails if a preset misses its stated accuracy.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

usps=$(realpath -m -- "${1:-.}/data/usps")
plots=$(realpath -m -- "${2:-$root/target/thesis}")
require_files "$0 DIR [PLOT_DIR], where DIR holds data/usps/zip.{train,test}.gz" \
    "$usps"/zip.{train,test}.gz
cd "$root"
cargo run --release --locked -p htm-report --example thesis -- \
    "$usps"/zip.{train,test}.gz "$plots"
echo "The plots are in $plots" >&2
