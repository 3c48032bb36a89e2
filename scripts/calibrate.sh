#!/usr/bin/env bash
# Remakes the built-in tech files in crates/htm-budget/tech. Needs Yosys.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

find_libraries "${1:-.}" "$0 TECH_DIR"
find_htmgen
out=$root/crates/htm-budget/tech

show calibrate --liberty "$sg13g2" --sram "$sg13g2_srams" --out "$out/sg13g2.json"
show calibrate --liberty "$sky130hd" --no-sram --out "$out/sky130hd.json"
show calibrate --fpga ice40 --out "$out/ice40.json"
show calibrate --fpga ecp5 --out "$out/ecp5.json"
