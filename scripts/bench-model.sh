#!/usr/bin/env bash
# Times the zeta model beside plain C loops on USPS: CPU time on one core, best of five runs.
# Exits 1 unless both give the known answer.
set -euo pipefail

if [[ $# -ne 1 || ! -f $1/zip.train.gz || ! -f $1/zip.test.gz ]]; then
    echo "usage: $0 DATA_DIR, a folder that holds USPS as zip.train.gz and zip.test.gz" >&2
    exit 2
fi
data=$(realpath -- "$1")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo build --quiet --release -p htm-model --example usps
gcc -O3 -march=native -o "$work/baseline" crates/htm-model/benches/baseline.c
model=${CARGO_TARGET_DIR:-target}/release/examples/usps
for _ in 1 2 3 4 5; do
    "$model" "$data/zip.train.gz" "$data/zip.test.gz" "$work" >>"$work/model"
    "$work/baseline" "$work/train.raw" "$work/test.raw" >>"$work/gcc"
done

known="answer columns=256 groups=16 leftovers=11 tam_updates=220567 weight_updates=6430 correct=1938"
for program in model gcc; do
    answer=$(grep '^answer' "$work/$program" | sort -u)
    if [[ $answer != "$known" ]]; then
        printf '%s gave\n  %s\nand the known answer is\n  %s\n' "$program" "$answer" "$known" >&2
        exit 1
    fi
done
echo "Both give the known $known"

cd "$work"
awk '
    $1 == "train_seconds" && (!seconds[FILENAME] || $2 < seconds[FILENAME]) { seconds[FILENAME] = $2 }
    $1 == "images_per_second" && $2 > rate[FILENAME] { rate[FILENAME] = $2 }
    END {
        printf "%-22s %10s %10s\n", "", "train, s", "images/s"
        printf "%-22s %10.2f %10d\n", "model", seconds["model"], rate["model"]
        printf "%-22s %10.2f %10d\n", "gcc -O3 -march=native", seconds["gcc"], rate["gcc"]
        printf "%-22s %9.1fx %9.1fx\n", "speed-up", seconds["gcc"] / seconds["model"], rate["model"] / rate["gcc"]
    }' model gcc
