use htm_budget::logic::{Fabric, Part, PerPart, count};
use htm_budget::packing::FpgaFamily::{self, Ecp5, Ice40};
use netlist::{Builder, Signal, Ty};

type Circuit = for<'m> fn(Signal<'m>, Signal<'m>) -> Signal<'m>;

/// The parts of a circuit of two bytes.
fn parts_in(fabric: Fabric, circuit: Circuit) -> PerPart {
    let m = Builder::new("circuit", "");
    m.output("y", circuit(m.input("a", Ty::unsigned(8)), m.input("b", Ty::unsigned(8))));
    count(&m.finish().unwrap(), fabric)
}

fn parts(circuit: Circuit) -> PerPart {
    parts_in(Fabric::Cells, circuit)
}

fn luts(family: FpgaFamily, circuit: Circuit) -> PerPart {
    let mut parts = parts_in(Fabric::Luts(family), circuit);
    parts.remove(&Part::Absorbed);
    parts
}

#[test]
fn extended_and_unread_bits_cost_nothing() {
    let carrying = parts(|a, b| a.resize(9) + b.resize(9));
    assert_eq!(parts(|a, b| a.resize(32) + b.resize(32)), carrying);
    assert_eq!(parts(|a, b| (a + b).resize(3)), parts(|a, b| a.resize(3) + b.resize(3)));
    assert_eq!(
        parts(|a, b| a.as_signed().resize(32) + b.as_signed().resize(32)),
        parts(|a, b| a.as_signed().resize(9) + b.as_signed().resize(9))
    );
}

#[test]
fn constants_fold() {
    assert_eq!(parts(|a, _| a.times(a.builder().constant(Ty::unsigned(5), 16))), PerPart::new());
    assert_eq!(parts(|a, b| (a << 8) + b.resize(16)), PerPart::new());
    assert_eq!(parts(|a, b| b.bit(0).mux(a, 0)), [(Part::And, 8.0)].into());
}

#[test]
fn constant_and_duplicate_flip_flops_go() {
    assert_eq!(parts(|a, _| a.resize(20).delayed("q", 2)), [(Part::FlipFlop, 16.0)].into());
    assert_eq!(parts(|a, _| a.as_signed().resize(20).staged("q")), [(Part::FlipFlop, 8.0)].into());
    let held = parts(|a, b| a.sampled("q", b.bit(0)));
    assert_eq!(held, [(Part::FlipFlop, 8.0), (Part::HoldMux, 8.0)].into());
}

#[test]
fn a_clamp_builds_only_the_bits_that_leave_it() {
    let clamp = parts(|a, _| a.as_signed().min(1).max(-1).resize(2));
    assert_eq!(clamp[&Part::And] + clamp[&Part::InnerAnd], 4.0);
}

#[test]
fn any_function_of_four_bits_is_one_lut() {
    let table = luts(Ice40, |a, _| {
        let entries = [5, 2, 7, 1, 0, 6, 3, 3, 4, 1, 6, 0, 2, 7, 5, 4];
        a.builder().constants(Ty::unsigned(3), entries).lookup(a.bits(0, 4))
    });
    assert_eq!(table.values().sum::<f64>(), 3.0);
}

#[test]
fn only_an_ice40_needs_inverters_to_subtract() {
    assert_eq!(luts(Ice40, |a, b| a - b), [(Part::Inverter, 8.0), (Part::Link, 8.0)].into());
    assert_eq!(luts(Ecp5, |a, b| a - b), [(Part::Link, 8.0)].into());
}

#[test]
fn an_ice40_chooses_between_a_sum_and_its_operand_in_the_same_lut() {
    let circuit: Circuit = |a, b| b.bit(0).mux(a + b, a);
    assert_eq!(luts(Ice40, circuit), [(Part::Lut, 8.0)].into());
    assert_eq!(luts(Ecp5, circuit), [(Part::Lut, 8.0), (Part::Link, 8.0)].into());
}

#[test]
fn comparisons_with_constants_share_their_inverters_on_an_ice40() {
    let both = luts(Ice40, |a, _| a.at_most(44) ^ a.at_most(90) ^ a.at_most(108));
    assert_eq!(both, [(Part::Lut, 1.0), (Part::Inverter, 8.0)].into());
}

#[test]
fn cases_of_one_signal_are_masked_and_joined() {
    let cases = parts(|a, b| {
        let zero = a.builder().constant(Ty::unsigned(2), 0);
        (0..4).fold(zero, |rest, case| b.is(case).mux(a.bits(2 * case, 2), rest))
    });
    assert!(!cases.contains_key(&Part::Mux) && !cases.contains_key(&Part::InnerMux), "{cases:?}");
    let overlapping = parts(|a, b| {
        let zero = a.builder().constant(Ty::unsigned(2), 0);
        (0..4).fold(zero, |rest, case| b.bits(case, 2).is(1).mux(a.bits(2 * case, 2), rest))
    });
    assert_eq!(overlapping[&Part::Mux] + overlapping[&Part::InnerMux], 6.0);
}

#[test]
fn a_lane_that_keeps_its_value_needs_only_an_enable() {
    let circuit: Circuit = |a, b| {
        let rows = a.builder().register("rows", a.ty().lanes(2));
        let writes = b.bits(0, 2).repack(Ty::BIT.lanes(2));
        rows.set(writes.mux(a, rows));
        rows
    };
    assert_eq!(parts(circuit), [(Part::FlipFlop, 16.0), (Part::HoldMux, 16.0)].into());
    assert_eq!(luts(Ecp5, circuit), [(Part::FlipFlop, 16.0)].into());
}
