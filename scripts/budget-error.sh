#!/usr/bin/env bash
# Prints the error tables of docs/budgets.md: `estimate` beside Yosys. Exits 1 if a target is missed.
#
# Results stay in WORK_DIR (default out/budget-error), so a second run maps only the modules that
# changed. TECHS, CELL_CONFIGS and FPGA_CONFIGS choose other rows. The tech `bits` counts memory bits;
# random-N and random-cla-N are the configs of seed N.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

find_libraries "${1:-.}" "$0 TECH_DIR [WORK_DIR]"
work=$(realpath -m -- "${2:-$root/out/budget-error}")
presets=$(basename --multiple --suffix=.json "$root"/crates/htm-config/presets/*.json |
    grep --invert-match --line-regexp thesis-4level)
cell_configs=${CELL_CONFIGS:-$presets $(echo random-{,cla-}{101..110})}
fpga_configs=${FPGA_CONFIGS:-tiny cla-small random-101 random-cla-101}

compare() {
    (cd "$root" && cargo run --quiet -p htm-synth --example budget_error -- "$work" "$@") ||
        failures=$((failures + 1))
}

for tech in ${TECHS:-bits sg13g2 sky130hd ecp5 ice40}; do
    case $tech in
    bits) compare "$tech" "$cell_configs" ;;
    sg13g2) compare "$tech" "$cell_configs" "$sg13g2" "$sg13g2_srams" ;;
    sky130hd) compare "$tech" "$cell_configs" "$sky130hd" ;;
    *) compare "$tech" "$fpga_configs" ;;
    esac
done
conclude >&2
