"""Runs htmgen and the other tools, and reads what htmgen generates."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
ODD = HERE / "odd.json"
ODD_CLA = HERE / "odd_cla.json"
ODD_REGION = HERE / "odd_region.json"
# Only a tool that hangs comes near this.
TIMEOUT_SECONDS = 1200


def run(*command, cwd=None, check=True):
    """The command's standard output."""
    tool = command[0]
    assert shutil.which(tool), f"{tool} is missing; run scripts/setup.sh --tests"
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )
    assert done.returncode == 0 or not check, f"{tool} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def htmgen(*arguments):
    return run(os.environ["HTMGEN"], *arguments)


@dataclass(frozen=True)
class Fault:
    """A deliberate bug: the one match of `pattern` in a block becomes `replacement`."""

    name: str
    block: str
    pattern: str
    replacement: str


class Package:
    """A folder that `htmgen generate` wrote."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.config = json.loads(next(self.folder.glob("*.config.json")).read_text())
        self.name = self.config["name"]
        self.top = f"{self.name}_core"
        self.files = (self.folder / f"{self.name}.f").read_text().split()
        header = (self.folder / "driver" / f"{self.name}_registers.h").read_text()
        define = rf"^#define {self.name.upper()}_(\w+) (?:UINT32_C\()?(0x[0-9a-f]+|\d+)"
        # The C header's numbers without their prefix: REG_PHASE, STATUS_BUSY_MASK and so on.
        self.constants = {
            name: int(value, 0) for name, value in re.findall(define, header, re.MULTILINE)
        }

    @classmethod
    def generate(cls, config, folder, *options):
        htmgen("generate", config, "--out", folder, *options)
        return cls(folder)

    def tables(self):
        """The id of each table of learned state, by name."""
        named = self.constants.items()
        return {name[len("TABLE_") :]: id for name, id in named if name.startswith("TABLE_")}

    def defines(self, **more):
        """The header's numbers as Verilog macros, in the form that Icarus and Yosys take."""
        macros = {"CORE": self.top, **self.constants, **more}
        return [f"-D{name}={value}" for name, value in macros.items()]

    def seed(self, fault):
        path = self.folder / f"{self.name}_{fault.block}.v"
        text, count = re.subn(fault.pattern, fault.replacement, path.read_text())
        assert count == 1, f"{fault.pattern!r} matches {count} times in {path.name}; update it"
        path.write_text(text)
