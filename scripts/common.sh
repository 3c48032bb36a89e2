# shellcheck shell=bash
# Sourced by the scripts that run htmgen.

root=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/..")

# Exports HTMGEN, the program under test. Unless it is set already, that is a release build.
find_htmgen() {
    if [[ -z ${HTMGEN:-} ]]; then
        (cd "$root" && cargo build --release --locked -p htmgen)
        HTMGEN=$(cd "$root" && realpath -- "${CARGO_TARGET_DIR:-target}/release/htmgen")
    fi
    export HTMGEN
}

# Prints a command, and runs it.
show() {
    printf '\n$ htmgen %s\n' "$*"
    "$HTMGEN" "$@"
}

# require_files USAGE FILE...
require_files() {
    local file
    for file in "${@:2}"; do
        if [[ ! -f $file ]]; then
            printf 'error: there is no %s\nusage: %s\n' "$file" "$1" >&2
            exit 2
        fi
    done
}

# find_libraries TECH_DIR USAGE: sets sg13g2, sg13g2_srams and sky130hd to absolute paths.
# shellcheck disable=SC2034
find_libraries() {
    local cells=ihp-sg13g2/sg13g2_stdcell_typ_1p20V_25C.lib sky=sky130hd/sky130hd_tt.lib.gz folder
    folder=$(realpath -m -- "$1")
    sg13g2=$folder/$cells sg13g2_srams=$folder/ihp-sg13g2/sram sky130hd=$folder/$sky
    require_files "$2, where TECH_DIR holds $cells, ihp-sg13g2/sram and $sky" "$sg13g2" "$sky130hd"
}

failures=0

# expect WHAT FIGURE CONDITION FILE...: FIGURE is a jq filter on the list of the files' JSON
# objects, and CONDITION one on the figure. A missing figure fails, as jq orders null below 0.
expect() {
    local figure verdict=ok
    figure=$(jq --slurp --compact-output "$2" "${@:4}")
    if ! jq --exit-status "type == \"number\" and ($3)" <<<"$figure" >/dev/null; then
        verdict=FAILED
        failures=$((failures + 1))
    fi
    printf '%-6s %s: %s (wanted %s)\n' "$verdict" "$1" "$figure" "${3#. }"
}

# Ends the script, with 1 if an expectation failed.
conclude() {
    echo "$failures failed, in $SECONDS s"
    exit $((failures > 0))
}
