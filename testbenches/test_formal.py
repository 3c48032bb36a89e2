"""Formal proofs. Yosys makes a circuit of the Verilog and its properties, and its ABC solves it.

Each proof holds for all time, each of its covers is reached, and each seeded fault makes it fail.
"""

import re
import shutil
from dataclasses import dataclass

import pytest
from package import HERE, ODD, Fault, Package, run

# No cover lies deeper than this many cycles.
DEPTH = 120


@dataclass(frozen=True)
class Proof:
    name: str
    # The module in formal/ that states the properties.
    module: str
    config: tuple
    # The blocks that the proof looks into. The outputs of all others are free in every cycle.
    blocks: tuple
    faults: tuple
    # The depth of a k-induction. Without one, IC3 finds an inductive invariant;
    # it is poor at arithmetic.
    induction: int = 0

    def circuit(self, folder, *, covers=False, fault=None):
        """Writes circuit.aig, with an output for each assertion or for each cover."""
        config, *options = self.config
        package = Package.generate(config, folder, *options)
        if fault:
            package.seed(fault)
        shutil.copytree(HERE / "formal", folder / "formal")
        widths = sizes(package)
        (folder / "formal/stages.vh").write_text("".join(divider_stages(widths["BELIEF_BITS"])))
        defines = package.defines(
            BLOCK=f"{package.name}_{self.module}", DIVIDER=f"{package.name}_divider", **widths
        )
        opened = [f"{package.name}_{block}.v" for block in self.blocks]
        closed = [file for file in package.files if file not in opened]
        kept = "chformal -cover -remove"
        if covers:
            kept = "chformal -assert -remove; techmap -map formal/cover_as_assert.v"
        script = f"""
            read_verilog {" ".join(opened)}
            {"read_verilog -lib " + " ".join(closed) if "core" in self.blocks else ""}
            read_verilog -sv -formal -D{self.name.upper()} {" ".join(defines)} \
                formal/holds.sv formal/{self.module}.sv
            hierarchy -check -top {self.module}; proc -norom; flatten; {kept}
            check -assert; cutpoint t:{package.name}_*; opt_expr -keepdc; opt_clean
            simplemap; techmap; setundef -anyseq; aigmap; opt_clean
            write_aiger -zinit -I -B circuit.aig
        """
        if self.induction and not covers:
            script += """
                techmap -max_iter 1 -map formal/induction_step.v; setattr -unset init
                simplemap; aigmap; opt_clean; write_aiger -zinit step.aig
            """
        (folder / "circuit.ys").write_text(script)
        run("yosys", "-q", "circuit.ys", cwd=folder)

    def holds(self, folder):
        """Whether the proof goes through. Anything unclear is an error."""
        k = self.induction
        if not k:
            return decided(abc(folder, "pdr"), "Property proved")
        # The first k cycles from power-up; then from any state at all, the cycle after k good ones.
        base = decided(abc(folder, f"bmc3 -F {k}"), f"No output asserted in {k} frames")
        step = decided(abc(folder, f"bmc3 -v -S {k} -F {k + 1}", "step.aig"), f" {k} + : ")
        return base and step


def decided(verdict, success):
    refuted = "was asserted in frame" in verdict
    print(verdict)
    assert refuted or success in verdict
    return not refuted


def sizes(package):
    """The normalizer's widths and latency, as its Verilog declares them."""
    text = "".join(
        (package.folder / f"{package.name}_{block}.v").read_text()
        for block in ("normalizer", "divider")
    )

    def bits(port):
        return int(re.search(rf"\[(\d+):0\] +{port}\b", text)[1]) + 1

    return {
        "SCORE_BITS": bits("scores_values_i") // package.constants["CLASSES"],
        "TAG_BITS": bits("scores_tag_i"),
        "DIVISOR_BITS": bits("divisor_i"),
        "BELIEF_BITS": bits("quotient_o"),
        "LATENCY": int(re.search(r"offered (\d+) cycles after", text)[1]),
    }


def divider_stages(count):
    """Verilog that joins each stage's registers to the arrays of formal/divider.sv."""
    for k in range(1, count + 1):
        registers = [("valid", "1", f"valid_d{k}_q"), ("digits", "Q", f"digits{k}_q")]
        if k < count:
            registers += [(array, "D", f"{array}{k}_q") for array in ("remainder", "divisor")]
        for array, bits, name in registers:
            yield f"(* hierconn *) wire [{bits}-1:0] \\block.{name} ;\n"
            yield f"assign {array}_q[{k}] = \\block.{name} ;\n"


def abc(folder, command, circuit="circuit.aig"):
    """`fold` makes the assumptions part of each output."""
    script = f"read {circuit}; fold; strash; scleanup; print_stats; {command}"
    return run("yosys-abc", "-c", script, cwd=folder)


HOST_SIDE = ("core", "axi_lite", "registers", "control", "state_port")

PROOFS = [
    Proof(
        "axi_lite",
        "buses",
        (ODD,),
        HOST_SIDE,
        (
            Fault("response_dropped", "axi_lite", r"if \(s_axil_bready_i\)", "if (1'b1)"),
            Fault("read_overwritten", "axi_lite", r" && !rvalid_q", ""),
            Fault("bus_hangs", "state_port", r"IDLE && !permitted", "IDLE && 1'b0"),
        ),
    ),
    Proof(
        "streams",
        "buses",
        (ODD,),
        (*HOST_SIDE, "frame_buffer", "top_columns", "result_writer"),
        (
            Fault("header_changes", "core", r" \|\| normalizer_busy", ""),
            Fault("stall_ignored", "result_writer", r"valid_i && m_axis_tready_i", "valid_i"),
            Fault("early_tlast", "result_writer", r"valid_i && beat_is_last", "valid_i"),
        ),
    ),
    Proof(
        "divider",
        "divider",
        ("tiny",),
        ("divider",),
        (Fault("last_bit_lost", "divider", r"assign fits16 = ", "assign fits16 = 1'b0 && "),),
        induction=1,
    ),
    Proof(
        "normalizer",
        "normalizer",
        ("tiny", "--set=classes=3"),
        ("normalizer",),
        (
            Fault("odd_divisor", "normalizer", r"'d0, empty\}", "'d0, 1'b1}"),
            Fault("wrong_scale", "normalizer", r"'b0\} - \{", "'b0} + {"),
        ),
        induction=3,
    ),
    Proof(
        "control",
        "control",
        ("tiny",),
        ("control",),
        (
            Fault("pulse_missed", "control", r" && !grouping_done_i", ""),
            Fault("pcg_never_starts", "control", r"pcg_start_o = grouped_q", "pcg_start_o = 1'b0"),
        ),
    ),
]

each_proof = pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.name)


@each_proof
def test_holds_for_all_time(proof, tmp_path):
    proof.circuit(tmp_path)
    assert proof.holds(tmp_path)


@each_proof
def test_every_cover_is_reached(proof, tmp_path):
    proof.circuit(tmp_path, covers=True)
    verdict = abc(tmp_path, f"bmc3 -a -x -F {DEPTH}")
    covers = int(re.search(r"i/o = *\d+/ *(\d+)", verdict)[1])
    reached = set(re.findall(r"Output +(\d+) was asserted", verdict))
    assert len(reached) == covers > 1, verdict


@pytest.mark.parametrize(
    ("proof", "fault"),
    [pytest.param(p, fault, id=f"{p.name}-{fault.name}") for p in PROOFS for fault in p.faults],
)
def test_a_seeded_fault_fails_the_proof(proof, fault, tmp_path):
    proof.circuit(tmp_path, fault=fault)
    assert not proof.holds(tmp_path)
