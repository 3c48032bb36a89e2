#!/usr/bin/env bash
# Checks the clock and area targets with the real tools, and co-simulates the cores as they are
# bound to IHP's SRAM macros. Needs `scripts/setup.sh --tests`. Exits 1 if a target is missed.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

pdk=${1:-.}
out=${2:-$root/out/synthesis}
typical=$pdk/sg13g2_stdcell_typ_1p20V_25C.lib
slow=$pdk/sg13g2_stdcell_slow_1p08V_125C.lib
require_files "$0 SG13G2_DIR [OUT_DIR], where SG13G2_DIR has the macros' Liberty files in sram/" \
    "$typical" "$slow"
find_htmgen
PATH=$PATH:$root/.venv/bin
mkdir -p "$out"

for preset in usps-small usps cla; do
    "$HTMGEN" synth "$preset" --liberty "$typical" --slow-liberty "$slow" --sram "$pdk/sram" \
        --out "$out/$preset" --json >"$out/$preset.json"
    expect "$preset, typical MHz" '.[0].fmax_mhz' '. >= 100' "$out/$preset.json"
    expect "$preset, slow MHz" '.[0].slow_fmax_mhz' '. > 0' "$out/$preset.json"
    expect "$preset, macros" '.[0].macros' '. > 0' "$out/$preset.json"
    # A mismatch exits 1, and is counted below.
    "$HTMGEN" cosim "$preset" --rtl "$out/$preset/rtl" --limit 20 --pauses --json \
        >"$out/$preset-cosim.json" || (($? == 1))
    expect "$preset on macros, mismatches" '.[0].mismatches' '. == 0' "$out/$preset-cosim.json"
done
expect "usps-small, mm2" '.[0].area_um2 / 1e6' '. <= 3' "$out/usps-small.json"
expect "cla, KB" '.[0].memory_bits / 8192' '. <= 128' "$out/cla.json"

for preset in usps-small cla-small; do
    ecp5=$out/$preset-ecp5
    "$HTMGEN" synth "$preset" --fpga ecp5-25k --out "$ecp5" --json >"$ecp5.json" || (($? == 1))
    expect "$preset on an ECP5-25F, MHz" '.[0].fmax_mhz' '. >= 50' "$ecp5.json"
    expect "$preset on an ECP5-25F, block RAMs" '.[0].block_rams' '. > 0' "$ecp5.json"
done
conclude
