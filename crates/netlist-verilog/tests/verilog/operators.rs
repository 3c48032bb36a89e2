//! Combinational logic.

use netlist::{Builder, ReduceOp, Ty};

use crate::circuits::{Circuits, kinds};
use crate::tools::Bench;

/// Checks `each` cases of every operator, on operands less than `depth` operators deep.
fn check_random(seed: u64, each: usize, depth: usize) {
    let m = Builder::new(&format!("random{seed}"), "Random expressions.");
    let mut circuits = Circuits::new(&m, seed);
    for kind in kinds() {
        let name = format!("{kind:?}").to_lowercase().replace('(', "_").replace(')', "");
        for case in 0..each {
            let ty = kind.result(circuits.any_type());
            m.output(&format!("{name}{case}"), circuits.operator(kind, ty, depth));
        }
    }
    Bench::new(m).check(0, 60);
}

#[test]
fn every_operator_agrees() {
    check_random(1, 12, 1);
}

#[test]
fn pairs_of_operators_agree() {
    check_random(2, 5, 2);
}

#[test]
fn nested_operators_agree() {
    check_random(3, 1, 4);
}

#[test]
#[ignore = "takes several minutes"]
fn many_more_random_expressions_agree() {
    (100..130).for_each(|seed| check_random(seed, 3, 2 + seed as usize % 3));
}

#[test]
fn comparisons_with_the_ends_of_a_range_pass_lint() {
    let m = Builder::new("ends", "");
    let (count, zero) = (m.input("count", Ty::unsigned(3)), m.wire("zero", Ty::unsigned(3)));
    zero.drive(0);
    m.output("below", m.lane_numbers(8).lt(count));
    m.output("above", m.lane_numbers(8).gt(count));
    m.output("pair", m.lane_numbers(2).lt(count.bit(0)));
    m.output("wider", m.lane_numbers(4).resize(3).le(count));
    m.output("listed", m.constants(count.ty(), [7, 0, 3]).min(count));
    m.output("padded", count.pad(1, 1).gt(count));
    m.output("never", count.lt(zero));
    m.output("shifted", count.lt(m.constant(count.ty(), 0).shift_left(count)));
    m.output("cancelled", count.lt(count ^ count));
    m.output("distance", count.abs_diff(0) ^ count.abs_diff(7));
    Bench::new(m).check(0, 40);
}

#[test]
fn a_selected_run_drives_a_wire_that_is_read_by_lanes() {
    let m = Builder::new("run", "");
    let (lanes, run) = (Ty::unsigned(6).lanes(7), m.wire("run", Ty::unsigned(6).lanes(3)));
    run.drive(m.input("lanes", lanes).select_run(m.input("index", Ty::unsigned(2)), 2, 3));
    m.output("total", run.sum());
    Bench::new(m).check(0, 20);
}

#[test]
fn very_many_lanes_and_long_chains_agree() {
    let m = Builder::new("wide", "");
    let (bits, seed) = (m.input("bits", Ty::BIT.lanes(3200)), m.input("seed", Ty::unsigned(8)));
    m.output("repeated", bits.slice(0, 1600).repeat(2) ^ bits);
    m.output("spread", seed.bit(0).tile(9000));
    m.output("chain", (0..100).fold(seed, |sum, step| (sum + step % 7) ^ seed));
    Bench::new(m).check(0, 3);
}

#[test]
fn look_ups_and_reductions_synthesise_as_trees() {
    let m = Builder::new("trees", "");
    let values = m.input("values", Ty::unsigned(5).lanes(16));
    m.output("picked", values.lookup(m.input("index", Ty::unsigned(4))));
    m.output("least", values.reduce(ReduceOp::Min, 16));
    let bench = Bench::new(m);
    // 15 multiplexers of 5 bits for each tree, of 4 levels: a comparison and a choice in each.
    bench.yosys("proc; opt; select -assert-count 15 t:$lt; select -assert-none t:$mul t:$sh*");
    bench.yosys("proc; opt; simplemap t:$mux; select -assert-count 150 t:$_MUX_");
    bench.yosys("proc; opt -purge; select -assert-count 15 w:least_o %ci16 t:$lt %i");
}

#[test]
fn a_product_keeps_the_widths_of_its_factors() {
    let m = Builder::new("product", "");
    m.output("product", m.input("a", Ty::signed(5)).times(m.input("b", Ty::signed(9))));
    Bench::new(m).yosys("select -assert-count 1 t:$mul r:A_WIDTH=5 %i r:B_WIDTH=9 %i");
}
