"""Synthesises `tiny` to Yosys's gates and flip-flops, and co-simulates that netlist.

The RAM wrappers stay behavioural, as the models of their macros would. Register files become gates.
"""

import json
import shutil

from package import Package, htmgen, run


def test_the_gate_netlist_equals_the_model(tmp_path):
    package, gates = Package.generate("tiny", tmp_path / "rtl"), tmp_path / "gates"
    rams = [file for file in package.files if "_ram_" in file]
    logic = [file for file in package.files if file not in rams]
    gates.mkdir()
    for ram in rams:
        shutil.copy(package.folder / ram, gates)
    script = [
        f"read_verilog -lib {' '.join(rams)}",
        f"read_verilog {' '.join(logic)}",
        f"synth -top {package.top} -noshare -run :fine",
        "opt -fast -full; memory_map; techmap; opt_expr; opt_clean",
        "abc -fast; splitnets; opt_clean -purge; check -assert",
        # Nothing is left but single gates and instances of modules.
        "select -assert-none t:$* t:$_* %d",
        "write_verilog -noattr ../gates/gates.v",
    ]
    run("yosys", "-q", "-p", "; ".join(script), cwd=package.folder)

    output = htmgen("cosim", "tiny", "--rtl", gates, "--limit=2", "--json")
    report = json.loads(output)
    print(report)
    assert report["mismatches"] == 0
    assert report["results_compared"] > 0 and report["state_values_compared"] > 0
