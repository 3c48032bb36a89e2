#!/usr/bin/env bash
# Holds the presets to their stated accuracy, cycles and memory on real data, and their Verilog to
# three tools. Needs scripts/setup.sh --tests. Exits 1 if a check fails.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

data=${1:-.}/data
require_files "$0 DIR, which holds data/usps/zip.{train,test}.gz, data/mnist/mnist_5k.csv.gz, data/nab and data/hotgym" \
    "$data"/usps/zip.{train,test}.gz "$data/mnist/mnist_5k.csv.gz" \
    "$data/nab/labels/combined_windows.json" "$data/hotgym/rec-center-hourly.csv"
usps=(--data "$data/usps/zip.train.gz" --test "$data/usps/zip.test.gz")
find_htmgen
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# run NAME ARGUMENT...: keeps the JSON as $work/NAME. A failed check is left for `expect` to report.
run() {
    "$HTMGEN" "${@:2}" --json >"$work/$1" || { [[ $? -eq 1 ]] && cat "$work/$1"; }
}

check_accuracy() {
    run known train usps "${usps[@]}" --in-order --out "$work/model.htm"
    expect "usps in file order, test images" '.[0].test_images' '. == 2007' "$work/known"
    expect "usps in file order, correct" '.[0].correct' '. == 1938' "$work/known"

    local preset seed
    for preset in usps usps-small; do
        for seed in 1 2 3 4 5; do
            run "$preset.$seed" train "$preset" "${usps[@]}" --seed "$seed" --out "$work/$preset$seed.htm"
        done
    done
    local mean='map(.accuracy) | add / 5'
    expect "usps, mean accuracy of seeds 1 to 5" "$mean" '. >= 0.96' "$work"/usps.[1-5]
    expect "usps-small, mean accuracy of seeds 1 to 5" "$mean" '. >= 0.95' "$work"/usps-small.[1-5]
    expect "usps-small, accuracy by default" '.[0].accuracy' '. >= 0.95' "$work/usps-small.1"

    run linear train usps-best "${usps[@]}" --in-order
    expect "usps-best in file order, correct" '.[0].correct' '. == 1952' "$work/linear"
    for seed in 1 2 3 4 5; do
        run "best.$seed" train usps-best "${usps[@]}" --seed "$seed"
    done
    expect "usps-best, mean accuracy of seeds 1 to 5" "$mean" '. >= 0.967' "$work"/best.[1-5]
    run thesis train thesis "${usps[@]}"
    expect "thesis, accuracy" '.[0].accuracy' '. >= 0.83' "$work/thesis"
    run levels train thesis-4level "${usps[@]}"
    expect "thesis-4level, accuracy" '.[0].accuracy' '. >= 0.929' "$work/levels"

    run mnist train mnist --data "$data/mnist/mnist_5k.csv.gz" --holdout 0.2
    expect "mnist, accuracy on a held-out fifth" '.[0].accuracy' '. >= 0.95' "$work/mnist"
}

check_cycles() {
    run rtl train usps "${usps[@]}" --in-order --engine sim --out "$work/rtl.htm"
    expect "usps in RTL, correct" '.[0].correct' '. == 1938' "$work/rtl"
    expect "usps in RTL, cycles an image" '.[0].cycles_per_inference' '. <= 170' "$work/rtl"
    expect "usps in RTL, training cycles a pattern" \
        '.[0].cycles_per_training_pattern' '. < 1140' "$work/rtl"
    cmp "$work/model.htm" "$work/rtl.htm"
    echo "ok     usps in RTL saves the same file as the model"

    run fast train usps-fast "${usps[@]}" --engine sim
    expect "usps-fast in RTL, accuracy" '.[0].accuracy' '. >= 0.964' "$work/fast"
    expect "usps-fast in RTL, cycles an image" '.[0].cycles_per_inference' '. <= 100' "$work/fast"
    expect "usps-fast in RTL, training cycles a pattern" \
        '.[0].cycles_per_training_pattern' '. <= 570' "$work/fast"

    run small classify "$work/usps-small1.htm" --data "$data/usps/zip.test.gz" --engine sim --limit 200
    expect "usps-small in RTL, cycles an image" '.[0].cycles_per_inference' '. <= 5000' "$work/small"
}

check_memory() {
    run budget estimate usps
    expect "usps, KB of memory" '.[0].memory_bits / 8192' '. <= 100' "$work/budget"
    run budget estimate usps-small
    expect "usps-small, KB of memory" '.[0].memory_bits / 8192' '. <= 35' "$work/budget"
}

check_streaming_core() {
    local taxi=$data/nab/data/realKnownCause/nyc_taxi.csv
    run budget estimate cla
    expect "cla, KB of memory" '.[0].memory_bits / 8192' '. <= 128' "$work/budget"

    # The model takes the first rows, so that the RTL is timed with a full pool.
    run first stream cla --data "$taxi" --limit 8000 --out "$work/first.csv" --save "$work/cla.htm"
    local engine
    for engine in model sim; do
        run "rest.$engine" stream cla --data "$taxi" --resume "$work/cla.htm" --skip 8000 \
            --engine "$engine" --out "$work/rest.$engine.csv"
    done
    expect "cla in RTL, steps" '.[0].steps' '. == 2320' "$work/rest.sim"
    expect "cla in RTL, cycles a step with learning on" '.[0].cycles_per_step' '. <= 1000' "$work/rest.sim"
    cmp "$work/rest.model.csv" "$work/rest.sim.csv"
    echo "ok     cla in RTL writes the same rows as the model"
}

check_verilog() {
    local presets preset top files
    presets=$("$HTMGEN" presets --json | jq --raw-output '.presets[].name')
    for preset in $presets; do
        run package generate "$preset" --out "$work/verilog/$preset"
        top=$(jq --raw-output .top "$work/package")
        mapfile -t files < <(jq --raw-output '.files[]' "$work/package")
        (
            cd "$work/verilog/$preset"
            if grep lint_off "${files[@]}"; then exit 1; fi
            verilator --lint-only -Wall --top-module "$top" "${files[@]}"
            iverilog -g2005 -s "$top" -o "$work/icarus" "${files[@]}"
            yosys -q -p "read_verilog ${files[*]}; hierarchy -check -top $top; proc -noopt; check -assert"
        )
        echo "ok     $preset passes Verilator's lint, compiles in Icarus and elaborates in Yosys"
    done
}

check_cosim() {
    run cosim cosim usps "${usps[@]}" --limit 4
    expect "usps on 4 images, mismatches" '.[0].mismatches' '. == 0' "$work/cosim"
    run regress regress --count 4
    expect "4 random configs, passed" '.[0].passed' '. == 4' "$work/regress"
}

check_accuracy
check_cycles
check_memory
check_streaming_core
check_verilog
check_cosim
"$root/scripts/cla-results.sh" "${1:-.}" nab predictions odours memory || failures=$((failures + 1))
conclude
