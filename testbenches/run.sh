#!/usr/bin/env bash
# Checks freshly generated Verilog from outside Rust; docs/testbenches.md says how.
# Arguments go to pytest, as in `-k formal`.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

python=${PYTHON:-$root/.venv/bin/python}
if ! "$python" -c 'import cocotb, cocotbext.axi, pytest, xdist'; then
    echo "error: the Python packages are missing; run scripts/setup.sh --tests" >&2
    echo "0 passed, 1 failed"
    exit 2
fi
find_htmgen
exec "$python" -m pytest --verbose --tb=short -p no:cacheprovider \
    --numprocesses=auto --maxprocesses=4 --dist=worksteal "$root/testbenches" "$@"
