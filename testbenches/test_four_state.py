"""In Icarus, whatever was never written is X. None of it may reach a valid output."""

import pytest
from package import HERE, ODD, ODD_CLA, ODD_REGION, Fault, Package, run


def simulate(package, *plusargs):
    tasks = HERE / f"four_state_{package.config['family']}.vh"
    defines = package.defines(TABLES=max(package.tables().values()) + 1, FAMILY=f'"{tasks}"')
    sources = [*package.files, HERE / "four_state.v"]
    run("iverilog", "-g2012", "-o", "bench.vvp", *defines, *sources, cwd=package.folder)
    return run("vvp", "-n", "bench.vvp", *plusargs, cwd=package.folder, check=False)


@pytest.mark.parametrize(
    ("config", "start"),
    [
        (ODD, "+empty"),
        (ODD, "+loaded"),
        ("tiny", "+empty"),
        (ODD_CLA, "+empty"),
        (ODD_CLA, "+loaded"),
        (ODD_REGION, "+loaded"),
    ],
    ids=["odd", "odd-loaded", "tiny", "cla", "cla-loaded", "region"],
)
def test_no_unknown_reaches_an_output(config, start, tmp_path):
    log = simulate(Package.generate(config, tmp_path), start)
    print(log)
    assert "PASS" in log


@pytest.mark.parametrize(
    ("fault", "place"),
    [
        (Fault("no_reset", "registers", r"irq_q <= 1'b0;", ""), "a handshake or irq"),
        (Fault("no_reset", "result_writer", r"beat_q <= 2'd0;", ""), "a result"),
        (Fault("no_reset", "registers", r"bad_packets_q <= 32'd0;", ""), "read data"),
    ],
    ids=["irq", "result", "read"],
)
def test_the_monitor_sees_a_missing_reset(fault, place, tmp_path):
    package = Package.generate(ODD, tmp_path)
    package.seed(fault)
    assert f"UNKNOWN: {place}" in simulate(package)
