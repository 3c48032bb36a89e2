"""Trains and classifies through cocotbext-axi, an AXI implementation that is not ours."""

import csv
import random
import shutil

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from package import ODD, Fault, Package, htmgen

EXAMPLES, TESTS = 20, 12


def draw(path, count, package, generator):
    """Noisy bars whose slope tells the class, as rows of a label and its pixels."""
    width, height, classes = (
        package.constants[k] for k in ("IMAGE_WIDTH", "IMAGE_HEIGHT", "CLASSES")
    )
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["label", *(f"pixel{n}" for n in range(width * height))])
        for number in range(count):
            label, offset = number % classes, generator.randint(-1, 1)
            across, down = [(1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (1, -2)][label]
            distances = (
                abs(across * (x - width // 2) + down * (y - height // 2) + offset)
                for y in range(height)
                for x in range(width)
            )
            pixels = (max(0, 200 - 120 * d) + generator.randrange(56) for d in distances)
            rows.writerow([label, *pixels])


def simulate(folder, fault=None):
    """Has the model learn and classify, and then runs cocotb_host.py on the Verilog."""
    assert shutil.which("iverilog"), "iverilog is missing; run scripts/setup.sh --tests"
    package, generator = Package.generate(ODD, folder), random.Random(1)
    train, test, model = folder / "train.csv", folder / "test.csv", folder / "trained.htm"
    draw(train, EXAMPLES, package, generator)
    draw(test, TESTS, package, generator)
    htmgen("train", ODD, "--data", train, "--in-order", "--pixel-range=0..255", "--out", model)
    htmgen("classify", model, "--data", test, "--out", folder / "expected.csv")
    # Only for its memory images: the Verilog is the same, and starts empty.
    Package.generate(ODD, folder, "--model", model)
    if fault:
        package.seed(fault)

    runner = get_runner("icarus")
    sources = [folder / file for file in package.files]
    runner.build(
        sources=sources, hdl_toplevel=package.top, build_dir=folder, timescale=("1ns", "1ns")
    )
    results = runner.test(test_module="cocotb_host", hdl_toplevel=package.top, seed=1)
    return get_results(results)


def test_the_core_learns_what_the_model_learns(tmp_path):
    tests, failed = simulate(tmp_path)
    assert (tests, failed) == (1, 0)


def test_a_wrong_threshold_is_seen(tmp_path, capfd):
    fault = Fault("threshold", "column_memory", r"best_distance_q > ", "best_distance_q >= ")
    with pytest.raises(SystemExit):
        simulate(tmp_path, fault)
    assert "differs from the model" in capfd.readouterr().out
