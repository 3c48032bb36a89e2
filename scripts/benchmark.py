"""Times every command on every engine, on generated inputs that nothing was tuned to.

Each job runs at a small size, at its usual size and at ten times that. The table gives CPU time
and peak memory. Exits 1 if either grows more than the job does. Run it through benchmark.sh.
"""

import argparse
import datetime
import math
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SIDE = 16
CLASSES = 10
SCALE = 10
# A tenfold job may take this much more than ten times as long: caches and a shared machine.
TOLERANCE = 1.5
# GNU time rounds down to this, for user and for system time.
TICK = 0.02
# A job that keeps no input may still vary by its allocator's whim.
CONSTANT_MEMORY_SLACK_MB = 8.0


@dataclass(frozen=True)
class Job:
    """A command line, in which {images}, {series}, {nab} and {n} stand for inputs of size n."""

    line: str
    usual: int = 0
    unit: str = ""
    constant_memory: bool = False


JOBS = [
    Job("presets"),
    Job("doctor"),
    Job("generate tiny --out tiny"),
    Job("generate usps --out usps"),
    Job("generate thesis --out thesis"),
    Job("generate cla-large --out cla-large"),
    Job("estimate usps"),
    Job("estimate thesis"),
    Job("estimate cla-large"),
    Job("estimate usps --model usps.htm --data {images}", 200, "images"),
    Job("train usps --data {images}", 7000, "images"),
    Job("train usps --data {images} --engine sim", 1000, "images"),
    Job("train tiny --data {images} --engine verilator", 500, "images"),
    Job("classify usps.htm --data {images} --out classes.csv", 7000, "images"),
    Job("classify usps.htm --data {images} --engine sim", 2000, "images"),
    Job("classify tiny.htm --data {images} --engine verilator", 2000, "images"),
    Job("cosim tiny --data {images}", 100, "images"),
    Job("stream cla --data {series} --out rows.csv", 100_000, "rows", True),
    Job("stream cla --data {series} --out rows.csv --engine sim", 3000, "rows", True),
    Job("stream cla-small --data {series} --out rows.csv --engine verilator", 2000, "rows", True),
    Job("cosim cla-small --data {series}", 500, "rows"),
    Job("nab {nab}", 5000, "rows in each of 8 files"),
    Job("regress --sim-only --count {n}", 10, "configs"),
    Job("explore tiny --data {images}", 1000, "images"),
    Job("explore cla-small --data {series}", 2000, "rows"),
    Job("report usps.htm --data {images} --out page.html", 2000, "images"),
    Job("report cla --data {series} --out page.html", 10_000, "rows"),
    Job("calibrate --liberty {liberty} --out tech.json"),
    Job("synth tiny --inference-only --liberty {liberty} --out {fresh}"),
]


def write_images(path: Path, count: int) -> None:
    """Each class is three strokes of its own, whose ends move from image to image."""
    rng = random.Random(count)
    shapes = random.Random(0)
    strokes = [[[shapes.uniform(3, 12) for _ in range(4)] for _ in range(3)] for _ in range(CLASSES)]
    with path.open("w") as file:
        print("label", *(f"pixel{at}" for at in range(SIDE * SIDE)), sep=",", file=file)
        for index in range(count):
            pixels = [0] * SIDE**2
            for stroke in strokes[index % CLASSES]:
                x0, y0, x1, y1 = (end + rng.uniform(-2, 2) for end in stroke)
                for step in range(13):
                    x, y = x0 + (x1 - x0) * step / 12, y0 + (y1 - y0) * step / 12
                    at = int(y) * SIDE + int(x)
                    pixels[at] = pixels[at + 1] = rng.randint(150, 255)
            print(index % CLASSES, *pixels, sep=",", file=file)


def timestamp(row: int) -> datetime.datetime:
    return datetime.datetime(2020, 1, 1) + datetime.timedelta(minutes=10 * row)


def write_series(path: Path, count: int, seed: int = 0) -> None:
    """A daily cycle on a slow random walk."""
    rng = random.Random(count + seed)
    level = 0.0
    with path.open("w") as file:
        print("timestamp,value", file=file)
        for row in range(count):
            level = 0.999 * level + rng.gauss(0, 0.3)
            value = 50 + level + 20 * math.sin(row * math.tau / 144) + rng.gauss(0, 1)
            print(f"{timestamp(row)},{value:.2f}", file=file)


def write_nab(path: Path, count: int) -> None:
    """Eight series in the layout of NAB, each with one window."""
    (path / "data/made").mkdir(parents=True)
    (path / "labels").mkdir()
    window = f'[["{timestamp(count // 2)}.000000", "{timestamp(count * 6 // 10)}.000000"]]'
    for seed in range(8):
        write_series(path / f"data/made/{seed}.csv", count, seed)
    entries = ", ".join(f'"made/{seed}.csv": {window}' for seed in range(8))
    (path / "labels/combined_windows.json").write_text(f"{{{entries}}}")


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "images": write_images,
    "series": write_series,
    "nab": write_nab,
}


def run(line: str, size: int) -> tuple[float, float]:
    """Seconds of CPU time, tools included, and megabytes of the largest process."""
    names = {
        "n": str(size),
        "fresh": f"fresh-{time.monotonic_ns()}",
        "liberty": "/usr/share/qflow/tech/osu018/osu018_stdcells.lib",
    }
    for kind, write in WRITERS.items():
        names[kind] = f"{kind}-{size}"
        if f"{{{kind}}}" in line and not Path(names[kind]).exists():
            write(Path(names[kind]), size)
    command = [os.environ["HTMGEN"], *shlex.split(line.format(**names))]
    # GNU time, because a child of this process would start with its peak memory.
    timed = ["time", "--format=%U %S %M", "--output=used", *command]
    done = subprocess.run(timed, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
    user, system, kilobytes = map(float, Path("used").read_text().split())
    return user + system, kilobytes / 1024


def measure(job: Job) -> bool:
    """Prints the job's row, and tells whether it grows no faster than its input."""
    sizes = [max(job.usual // SCALE, 1), job.usual, job.usual * SCALE] if job.usual else [0]
    if "verilator" in job.line or job.line.startswith(("cosim", "doctor")):
        # Fills the build cache; a long run takes another build than a short one.
        for size in {sizes[0], sizes[-1]}:
            run(job.line, size)
    results = [run(job.line, size) for size in sizes]
    cells = [f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in results]
    shown = re.sub(r" --(data|out|liberty|count) \S+| \{nab\}", "", job.line)
    if not job.usual:
        print(f"| `{shown}` | | | {cells[0]} | |", flush=True)
        return True
    (seconds, peak), (more_seconds, more_peak) = results[1:]
    allowed = peak + CONSTANT_MEMORY_SLACK_MB if job.constant_memory else peak * SCALE
    is_linear = more_seconds <= (seconds + TICK) * SCALE * TOLERANCE and more_peak <= allowed
    verdict = "" if is_linear else " **grows too fast**"
    print(f"| `{shown}` | {job.usual} {job.unit} | {' | '.join(cells)}{verdict} |", flush=True)
    return is_linear


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="run the jobs that hold this text")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for preset in ("usps", "tiny"):
            run(f"train {preset} --data {{images}} --out {preset}.htm", 7000)
        print("| Command | Usual size | A tenth | Usual | Tenfold |\n|---|---|---|---|---|")
        verdicts = [measure(job) for job in JOBS if only in job.line]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
