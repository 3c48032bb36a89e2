#!/usr/bin/env python3
"""Plants bugs in each block's Verilog, and counts how many `cosim` and `regress` catch.

All mutants go into one Verilator build, and an environment variable switches one on for each run.
docs/testbenches.md has the method and the results.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NoReturn

import mutants

ROOT = Path(__file__).resolve().parent.parent
# Mutants that no stimulus can show, each with its reason.
EQUIVALENT = ROOT / "testbenches/equivalent_mutants.json"
HTMGEN = os.environ.get("HTMGEN", str(ROOT / "target/release/htmgen"))


@dataclass
class Trial:
    number: int
    block: str
    file: str
    mutant: mutants.Mutant
    before: str
    after: str
    caught_by: str | None = None


def fail(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)


def htmgen(arguments: list[str], mutant: int = 0) -> tuple[bool, dict[str, object]]:
    """Whether a check failed, and the command's JSON. An error, as in compiling, is neither."""
    # A mismatch leaves its waveform in the temporary folder.
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, mutants.SELECTOR: str(mutant), "TMPDIR": scratch}
        command = [HTMGEN, *arguments, "--json"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        fail(f"{' '.join(command)} did not finish with mutant {mutant}:\n{done.stderr}")
    return done.returncode == 1, json.loads(done.stdout)


def blocks(sources: dict[str, str], top: str) -> dict[str, list[str]]:
    """The modules of each block. Memory wrappers, which blocks share, count as one more."""
    prefix = top.removesuffix("core")
    memories = [name for name in sources if re.match(rf"{prefix}(ram|regfile)_\d", name)]

    def children(module: str) -> list[str]:
        placed = re.findall(r"^ *(\w+) u_\w+ \($", sources[module], re.MULTILINE)
        return [child for child in dict.fromkeys(placed) if child not in memories]

    def family(module: str) -> list[str]:
        return [module, *(member for child in children(module) for member in family(child))]

    placed = {block.removeprefix(prefix): family(block) for block in children(top)}
    return {**placed, "core": [top], "memories": memories}


def plant(config: str, folder: Path, per_block: int, seed: int) -> list[Trial]:
    """Writes the Verilog into `folder`, with a uniform sample of each block's mutants built in."""
    with tempfile.TemporaryDirectory() as clean:
        _, package = htmgen(["generate", config, "--out", clean])
        sources = {path.stem: path.read_text() for path in sorted(Path(clean).glob("*.v"))}
    trials: list[Trial] = []
    for block, modules in blocks(sources, str(package["top"])).items():
        random = Random(f"{seed} {block}")
        found = [(name, m) for name in modules for m in mutants.find(sources[name], random)]
        for name, mutant in random.sample(found, min(per_block, len(found))):
            before, after = mutants.describe(sources[name], mutant)
            trials.append(Trial(len(trials) + 1, block, f"{name}.v", mutant, before, after))
    for name, text in sources.items():
        own = {trial.number: trial.mutant for trial in trials if trial.file == f"{name}.v"}
        (folder / f"{name}.v").write_text(mutants.build_in(text, own) if own else text)
    return trials


def judge(trials: list[Trial], checks: list[list[str]], jobs: int) -> None:
    """Gives each mutant to one check after another, until one fails."""
    for check in checks:
        failed, output = htmgen(check)
        if failed:
            fail(f"{check[0]} fails with no mutant switched on: {output}")

    def attempt(trial: Trial) -> None:
        failing = (check[0] for check in checks if htmgen(check, trial.number)[0])
        trial.caught_by = next(failing, None)
        print(f"mutant {trial.number}: {trial.caught_by or 'survived'}", file=sys.stderr)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(attempt, trials))


def report(trials: list[Trial]) -> float:
    """Prints the survivors and a table. Gives the percentage caught of those that could be."""
    reasons = {
        (entry["file"], entry["before"], entry["after"]): entry["why"]
        for entry in json.loads(EQUIVALENT.read_text())
    }
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for trial in trials:
        why = reasons.get((trial.file, trial.before, trial.after))
        if why and trial.caught_by:
            fail(f"mutant {trial.number} was caught, but {EQUIVALENT} lists it: {trial.after}")
        rows[trial.block][trial.caught_by or ("equivalent" if why else "missed")] += 1
        if not trial.caught_by:
            place = f"{trial.file}:{trial.mutant.statement.line}"
            print(f"survivor {trial.number}, {place}, {trial.mutant.kind}: {why or 'MISSED'}")
            print(f"  - {trial.before}\n  + {trial.after}")
    total = sum(rows.values(), Counter[str]())
    fates = ["cosim", "regress", "equivalent", "missed"]
    print(f"\n{'block':16}" + "".join(f"{title:>11}" for title in ["mutants", *fates]))
    for block, row in {**rows, "all": total}.items():
        counts = [row.total(), *(row[fate] for fate in fates)]
        print(f"{block:16}" + "".join(f"{count:11}" for count in counts))

    caught = total["cosim"] + total["regress"]
    percent = 100 * caught / (caught + total["missed"]) if total["missed"] else 100
    print(f"\ncaught {100 * caught / total.total():.1f}% of all mutants,", end=" ")
    print(f"and {percent:.1f}% of those not listed as equivalent")
    return percent


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("config", nargs="?", default=str(ROOT / "testbenches/odd.json"))
    parser.add_argument("--per-block", type=int, default=20, help="mutants drawn from each block")
    parser.add_argument("--seed", type=int, default=1, help="decides which are drawn")
    parser.add_argument("--cases", type=int, default=16, help="the most regress cases for a mutant")
    parser.add_argument("--only", type=int, nargs="+", help="run only the mutants so numbered")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="mutants run at once")
    parser.add_argument(
        "--target",
        type=float,
        default=95,
        help="exit with 1 below this percentage, equivalents left out",
    )
    options = parser.parse_args()
    if min(options.per_block, options.cases, options.jobs) < 1:
        parser.error("--per-block, --cases and --jobs must be at least 1")
    if not os.access(HTMGEN, os.X_OK):
        fail(f"there is no {HTMGEN}; run `cargo build --release -p htmgen`, or set HTMGEN")

    with tempfile.TemporaryDirectory() as folder:
        trials = plant(options.config, Path(folder), options.per_block, options.seed)
        if options.only:
            if not all(1 <= number <= len(trials) for number in options.only):
                parser.error(f"--only: the mutants are numbered 1 to {len(trials)}")
            trials = [trial for trial in trials if trial.number in options.only]
        core = [options.config, "--rtl", folder]
        checks = [["cosim", *core, "--limit=16", "--pauses"]]
        # One case at a time, since the first failure is enough.
        checks += [["regress", *core, f"--case={case}"] for case in range(options.cases)]
        judge(trials, checks, options.jobs)
    sys.exit(0 if report(trials) >= options.target else 1)


if __name__ == "__main__":
    main()
