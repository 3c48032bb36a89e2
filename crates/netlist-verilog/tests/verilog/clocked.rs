//! Registers, state machines, memories and children.

use std::sync::Arc;

use netlist::{Builder, MemoryRole, MemoryShape, Module, ReduceOp, Ty, WritePort};

use crate::circuits::{Circuits, kinds};
use crate::tools::Bench;

#[test]
fn registers_and_statements_agree() {
    let m = Builder::new("registers", "");
    let [go, stop, hold] = ["go", "stop", "hold"].map(|name| m.input(name, Ty::BIT));
    let (fsm, [idle, busy, done]) = m.fsm("state", ["idle", "busy", "done"]);
    let mut circuits = Circuits::new(&m, 4);
    let mut updates = Vec::new();
    for (number, kind) in kinds().into_iter().enumerate() {
        let ty = kind.result(circuits.any_type());
        let register = match number % 3 {
            0 => m.register("free", ty),
            1 => m.register_reset("cleared", ty, 0),
            _ => m.register_reset("preset", ty, 0xa5a5_a5a5_a5a5_a5a5 & ty.mask()),
        };
        m.output(&format!("value{number}"), register);
        updates.push((register, circuits.operator(kind, ty, 2)));
    }
    idle.run(|| {
        m.when(go, || busy.enter());
        updates.iter().for_each(|(register, value)| register.set(*value));
    });
    busy.run(|| {
        m.when(stop & hold, || done.enter())
            .or_when(stop, || updates.iter().for_each(|(register, _)| register.set(!*register)))
            .otherwise(|| updates[0].0.set(0));
    });
    done.run(|| m.when(hold, || {}).otherwise(|| idle.enter()));
    m.when(go & hold, || updates.iter().step_by(2).for_each(|(register, _)| register.set(0)));
    m.output("state", fsm.signal());
    m.output("fixed", m.register_reset("fixed", Ty::unsigned(4), 9));
    Bench::new(m).check(2, 100);
}

#[test]
fn logic_that_only_covers_read_is_left_out() {
    let m = Builder::new("covered", "");
    let (a, b) = (m.input("a", Ty::BIT), m.input("b", Ty::BIT));
    m.cover("twice", b & b.staged_reset("watched"));
    m.output("not_a", !a);
    let bench = Bench::new(m);
    assert!(!netlist_verilog::emit(bench.design()).unwrap()[0].text.contains("watched"));
    bench.check(0, 10);
}

/// Adds a memory whose every word is written in the first `depth` cycles after reset.
fn memory(m: &Builder, name: &str, depth: usize, banks: usize, row: Ty, data_rows: usize) {
    let input = |role: &str, ty| m.input(&format!("{name}_{role}"), ty);
    let any_address = |role| input(role, Ty::index(depth)).min(depth - 1);
    let filled = m.register_reset("filled", Ty::up_to(depth), 0);
    let filling = filled.lt(depth);
    m.when(filling, || filled.set(filled + 1));
    let port = WritePort {
        enable: (input("banks", Ty::BIT.lanes(banks)) & input("write", Ty::BIT)) | filling,
        address: filling.mux(filled.resize(Ty::index(depth).width), any_address("address")),
        data: input("data", row.lanes(row.lanes * data_rows)),
    };
    let shape = MemoryShape { name, doc: "Test data.", role: MemoryRole::State, depth, banks, row };
    let word = match name.starts_with("ram") {
        true => m.ram(shape, port, input("read", Ty::BIT)),
        false => m.register_file(shape, port, any_address("read_address")),
    };
    m.output(name, word);
}

#[test]
fn memories_agree_and_yosys_counts_their_bits() {
    let m = Builder::new("memories", "");
    for kind in ["ram", "file"] {
        memory(&m, &format!("{kind}_bit"), 1, 1, Ty::BIT, 1);
        memory(&m, &format!("{kind}_word"), 1, 2, Ty::unsigned(9), 2);
        memory(&m, &format!("{kind}_plain"), 8, 1, Ty::signed(64), 1);
        memory(&m, &format!("{kind}_again"), 8, 1, Ty::unsigned(16).lanes(4), 1);
        memory(&m, &format!("{kind}_split"), 5, 3, Ty::signed(7).lanes(11), 3);
        memory(&m, &format!("{kind}_many"), 2, 9, Ty::unsigned(8), 1);
        memory(&m, &format!("{kind}_shared"), 5, 3, Ty::signed(7).lanes(11), 1);
    }
    let bench = Bench::new(m);
    bench.check(25, 200);

    let design = bench.design();
    assert_eq!(netlist_verilog::emit(design).unwrap().len(), 13, "a shape has one wrapper");
    let statistics = bench.yosys("proc; flatten");
    let counted = statistics.lines().find(|line| line.contains("memory bits")).unwrap();
    let bits: u64 = design.memories().iter().map(|(_, memory)| memory.bits()).sum();
    assert!(counted.split_whitespace().any(|word| word == bits.to_string()), "{counted}");
}

#[test]
fn a_single_port_memory_becomes_block_ram() {
    let m = Builder::new("block_ram", "");
    memory(&m, "ram", 512, 2, Ty::unsigned(8), 2);
    let bench = Bench::new(m);
    bench.yosys("synth_ice40 -run :map_ffram; select -assert-count 2 t:SB_RAM40_4K");
    bench.yosys("synth_ecp5 -run :map_ffram; select -assert-count 2 t:*DP*16KD");
}

fn nearest() -> Arc<Module> {
    let m = Builder::new("nearest", "");
    let lanes = Ty::signed(5).lanes(4);
    let distances = m.input("a", lanes).abs_diff(m.input("b", lanes));
    m.output("distances", distances);
    m.output(
        "least",
        distances.reduce(ReduceOp::Min, 4).sampled("least", m.input("take", Ty::BIT)),
    );
    m.output("bias", m.input("bias", Ty::signed(3)).staged_reset("bias"));
    m.finish().unwrap()
}

#[test]
fn children_agree() {
    let m = Builder::new("children", "");
    let (a, b) = (m.input("a", Ty::signed(5).lanes(24)), m.input("b", Ty::signed(5).lanes(4)));
    let (take, bias) = (m.input("take", Ty::BIT.lanes(6)), m.input("bias", Ty::signed(3)));
    let cases = [
        (6, a, b, take, bias),
        (6, a.transpose(4), a.slice(4, 8).tile(3), take.lane(2), bias + 1),
        (6, a + b.lane(0), a.slice(0, 6).repeat(4), !take, a.slice(1, 6).resize(3)),
        (2, b, m.constant(b.ty(), -3), m.bit(true), m.constants(bias.ty(), [-4, 3])),
        (1, b ^ a.slice(3, 4), b.min(0), take.any(), bias.resize(2).resize(3)),
    ];
    for (number, (copies, a, b, take, bias)) in cases.into_iter().enumerate() {
        let child = m.instances("row", nearest(), copies);
        child.connect("a", a).connect("b", b).connect("take", take).connect("bias", bias);
        m.output(&format!("least{number}"), child.output("least"));
        m.output(&format!("total{number}"), child.output("distances").sum());
        if number % 2 == 0 {
            m.output(&format!("bias{number}"), child.output("bias").resize(4));
        }
    }
    Bench::new(m).check(15, 80);
}
