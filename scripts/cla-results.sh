#!/usr/bin/env bash
# Remakes the figures of docs/cla-results.md, and holds them to their targets. Exits 1 if one is
# missed. Without any part named, all run.
# shellcheck disable=SC2317 # The parts are called by name.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

all_parts=(nab predictions odours memory controls sizes sequences speed endurance)
usage="$0 DIR [PART]..., where DIR holds data/nab and data/hotgym, and a PART is one of: ${all_parts[*]}"
data=${1:-.}/data
parts=("${@:2}")
((${#parts[@]})) || parts=("${all_parts[@]}")
for part in "${parts[@]}"; do
    if [[ " ${all_parts[*]} " != *" $part "* ]]; then
        printf 'error: there is no part %s\nusage: %s\n' "$part" "$usage" >&2
        exit 2
    fi
done
hotgym=$data/hotgym/rec-center-hourly.csv
taxi=$data/nab/data/realKnownCause/nyc_taxi.csv
require_files "$usage" "$data/nab/labels/combined_windows.json" "$taxi" "$hotgym"
find_htmgen
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# seeds NAME LAST ARGUMENT...: runs htmgen with each seed from 1, into $work/NAME.
seeds() {
    local seed
    for seed in $(seq "$2"); do
        "$HTMGEN" "${@:3}" --seed "$seed" --json
    done >"$work/$1"
}

# trials NAME LAST ARGUMENT...: the same for the example `cla`, which CLA_TRIALS may name.
trials() {
    local seed
    if [[ -z ${CLA_TRIALS:-} ]]; then
        (cd "$root" && cargo build --release --locked -p htm-model --example cla)
        CLA_TRIALS=$(cd "$root" && realpath -- "${CARGO_TARGET_DIR:-target}/release/examples/cla")
    fi
    for seed in $(seq "$2"); do
        "$CLA_TRIALS" "${@:3}" "seed=$seed"
    done >"$work/$1"
}

# tell WHAT FIGURE FILE: a figure that has no target.
tell() {
    printf '       %s: %s\n' "$1" "$(jq --slurp --compact-output "$2" "$3")"
}

mean() {
    echo "map($1) | add / length"
}

# score NAME ARGUMENT...
score() {
    local key
    seeds "$1" 3 nab "$data/nab" "${@:2}"
    for key in standard standard_without_range_rule; do
        tell "NAB, $1, $key: tuning half, other half, all" \
            "[($(mean ".parts.odd_files.$key")), ($(mean ".parts.even_files.$key")), ($(mean ".$key"))]" \
            "$work/$1"
    done
    tell "NAB, $1, by seed" 'map(.standard)' "$work/$1"
}

part_nab() {
    local numenta=$data/nab/results/numenta
    if [[ -f $numenta.tar.xz ]]; then
        tar --extract --file "$numenta.tar.xz" --directory "$work"
        numenta=$work/numenta
    fi
    "$HTMGEN" nab "$data/nab" --results "$numenta" --json >"$work/scorer"
    expect "NAB, Numenta's results" '.[0].standard' '. > 70.1010555 and . < 70.1010565' "$work/scorer"
    score cla
    expect "NAB, mean of 3 seeds" "$(mean .standard)" '. >= 73' "$work/cla"
    expect "NAB without the range rule" "$(mean .standard_without_range_rule)" '. >= 61' "$work/cla"
}

part_predictions() {
    local seed error='.errors[0].mean_absolute'
    seeds hotgym 3 stream hotgym --data "$hotgym" --out "$work/rows.csv"
    expect "hotgym, error of the worst of 3 seeds" "map($error) | max" '. < 3.59' "$work/hotgym"
    tell "hotgym, mean error" "$(mean "$error")" "$work/hotgym"

    for seed in 1 2 3; do
        "$HTMGEN" stream sine --limit 2100 --seed "$seed" 2>/dev/null |
            awk -F, '$1 + 0 > 2000 { e = $3 - last; sum += e < 0 ? -e : e; n++ } { last = $4 } END { print sum / n }'
    done >"$work/sine"
    expect "sine, error in cycle 21 of the worst of 3 seeds" max '. <= 0.01' "$work/sine"

    seeds lorenz 5 stream lorenz --limit 20000 --out "$work/rows.csv"
    expect "lorenz, NRMSE 1 ahead of the worst of 5 seeds" 'map(.errors[0].nrmse) | max' '. <= 0.02' "$work/lorenz"
    expect "lorenz, NRMSE 10 ahead of the worst of 5 seeds" 'map(.errors[1].nrmse) | max' '. <= 0.2' "$work/lorenz"
}

part_odours() {
    local worst='map(.accuracy) | min'
    seeds odours 5 train odour --presentations 7 --noise 0.1
    expect "odours with 10% flipped, worst of 5 seeds" "$worst" '. >= 0.99' "$work/odours"
    seeds odours 5 train odour --presentations 7 --noise 0.2
    expect "odours with 20% flipped, worst of 5 seeds" "$worst" '. >= 0.9' "$work/odours"
}

part_memory() {
    "$HTMGEN" estimate cla --json >"$work/budget"
    expect "cla, KB of memory" '.[0].memory_bits / 8192' '. <= 128' "$work/budget"
}

part_sizes() {
    score cla-small --config cla-small
    score cla-large --config cla-large
}

part_controls() {
    local error='.errors[0].mean_absolute'
    score no-memory --set layers.0.memory.learning=false \
        --set anomaly.alarm_level=21 --set anomaly.alarm_level_alone=5
    seeds control 3 stream cla --data "$hotgym" --out "$work/rows.csv"
    tell "hotgym on cla, and persistence" "[($(mean "$error")), .[0].errors[0].persistence]" "$work/control"
    awk -F, 'NR > 3 { v[n++] = $2 } END {
        for (t = int(n / 2); t < n; t++) { e = v[t] - v[t - 1] - v[t - 168] + v[t - 169]; sum += e < 0 ? -e : e }
        print sum / (n - int(n / 2)) }' "$hotgym" >"$work/control"
    tell "hotgym, persistence plus last week's change" '.[0]' "$work/control"
    seeds control 1 stream hotgym --data "$hotgym" --set predictor.cell_shift=0 --out "$work/rows.csv"
    tell "hotgym with weights on input bits alone" ".[0]$error" "$work/control"
    seeds control 5 stream lorenz --limit 20000 --out "$work/rows.csv" \
        --set predictor.cell_shift=0 --set predictor.column_shift=0
    tell "lorenz with weights on input bits alone" \
        "[($(mean '.errors[0].nrmse')), ($(mean '.errors[1].nrmse'))]" "$work/control"
    seeds control 5 train odour --presentations 7 --noise 0.2 --set layers.0.pooler.learning=false
    tell "odours with 20% flipped and a fixed pooler" "$(mean .accuracy)" "$work/control"
    seeds control 5 train odour --presentations 7 --noise 0.3
    tell "odours with 30% flipped" "$(mean .accuracy)" "$work/control"
}

part_sequences() {
    local change
    trials repeats 10 sequences 100 cla
    expect "shared subsequence, most repeats of 10 seeds" 'map(.repeats // 101) | max' '. <= 100' "$work/repeats"
    for change in memory.initial=7 memory.cells=1 memory.punishment=0 pooler.learning=true; do
        trials repeats 10 sequences 100 cla "layers.0.$change"
        tell "the same with $change" 'map(.repeats)' "$work/repeats"
    done
    trials noise 10 survival 20000 cla
    expect "noise, least share kept of 10 seeds" 'map(.kept) | min' '. >= 0.9' "$work/noise"
    tell "means of filled, learned and kept" "[($(mean .filled)), ($(mean .learned)), ($(mean .kept))]" "$work/noise"
    for change in memory.protect=false pooler.learning=true; do
        trials noise 3 survival 20000 cla "layers.0.$change"
        tell "mean kept with $change" "$(mean .kept)" "$work/noise"
    done
}

part_speed() {
    local preset fastest='(10320 / (map(add) | min) | round)' TIMEFORMAT='[%U, %S]'
    for preset in cla-small cla cla-large; do
        for _ in 1 2 3 4 5; do
            time "$HTMGEN" stream "$preset" --data "$taxi" >/dev/null 2>&1
        done 2>"$work/speed"
        tell "$preset on nyc_taxi, steps a second of CPU time" "$fastest" "$work/speed"
    done
    expect "cla-large, best of 5 runs" "$fastest" '. >= 25000' "$work/speed"
}

part_endurance() {
    trials endurance 1 endurance 10000000 cla-large
    tell "cla-large on noise" '.[0]' "$work/endurance"
    # The margin is for the timer's noise.
    expect "speed after ten million steps, over that when the pool filled" \
        '.[0] | .steps_per_second_at_end / .steps_per_second_when_full' '. >= 0.97' "$work/endurance"
}

for part in "${parts[@]}"; do
    "part_$part"
done
conclude
