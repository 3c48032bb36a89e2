#!/usr/bin/env bash
# Sets up this machine and runs every test that needs no outside data.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh --tests
cargo test --workspace --locked
# The tests have built the program, so the testbenches need no release build.
HTMGEN=$(realpath -- "${CARGO_TARGET_DIR:-target}/debug/htmgen") testbenches/run.sh
