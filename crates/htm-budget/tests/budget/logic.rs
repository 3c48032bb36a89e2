use htm_budget::logic::{Fabric, Part, PerPart, count};
use netlist::{Builder, Signal, Ty};

/// The parts of a circuit of two bytes.
fn parts(circuit: impl for<'m> Fn(Signal<'m>, Signal<'m>) -> Signal<'m>) -> PerPart {
    let m = Builder::new("circuit", "");
    m.output("y", circuit(m.input("a", Ty::unsigned(8)), m.input("b", Ty::unsigned(8))));
    count(&m.finish().unwrap(), Fabric::Cells)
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
