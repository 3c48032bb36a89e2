#!/usr/bin/env bash
# Installs what htmgen needs and this Debian or Ubuntu machine lacks.
# With --tests, also what the tests and linters need; their Python tools go into .venv.
set -euo pipefail
cd "$(dirname "$0")/.."

case "$*" in
"") tests=false ;;
--tests) tests=true ;;
*)
    echo "usage: $0 [--tests]" >&2
    exit 2
    ;;
esac

has() { command -v "$1" >/dev/null; }

fail() {
    echo "error: $*" >&2
    exit 2
}

has cargo || fail "cargo was not found. Install Rust 1.95 or later with rustup, as described at" \
    "https://www.rust-lang.org/tools/install, then open a new shell and run this again."

# need PACKAGE CHECK...: a tool counts wherever it came from, so one built from source is kept.
missing=()
need() { "${@:2}" 2>/dev/null || missing+=("$1"); }

need verilator has verilator
need g++ has g++
need make has make
need zlib1g-dev test -e /usr/include/zlib.h
if $tests; then
    need iverilog has iverilog
    need yosys has yosys
    need z3 has z3
    need opensta has sta
    need qflow-tech-osu018 test -d /usr/share/qflow/tech/osu018
    need nextpnr-ice40 has nextpnr-ice40
    need shellcheck has shellcheck
    need jq has jq
    need time test -x /usr/bin/time
    need python3-venv python3 -c 'import ensurepip'
    # cocotb loads libpython.
    need python3-dev has python3-config
fi

if ((${#missing[@]})); then
    has apt-get || fail "there is no apt-get here; install your system's packages for: ${missing[*]}"
    apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        has sudo || fail "there is no sudo here; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${missing[*]}" >&2
    "${apt[@]}" update >&2
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
fi

version=$(verilator --version)
[[ $version =~ ^Verilator\ ([0-9]+) && ${BASH_REMATCH[1]} -ge 5 ]] ||
    fail "htmgen needs Verilator 5, and this is $version." \
        "Debian 12 and Ubuntu 24.04 have it; elsewhere, put a newer one first on PATH."

if $tests && ! cmp --silent scripts/requirements.txt .venv/requirements.txt; then
    echo "Installing scripts/requirements.txt into .venv" >&2
    python3 -m venv .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check -r scripts/requirements.txt
    cp scripts/requirements.txt .venv/requirements.txt
fi
