//! The small circuits that calibration synthesises. None is a block of a core.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, MemoryRole, MemoryShape, Module, ReduceOp, Signal, Ty, WritePort};

type Binary = for<'m> fn(Signal<'m>, Signal<'m>) -> Signal<'m>;

#[derive(Default)]
struct Catalogue(Vec<Result<Arc<Module>>>);

/// Every primitive, as a module.
pub(super) fn all() -> Result<Vec<Arc<Module>>> {
    let mut catalogue = Catalogue::default();
    catalogue.gates();
    catalogue.operators();
    catalogue.constant_operands();
    catalogue.reductions();
    catalogue.selections();
    catalogue.registers();
    catalogue.memories();
    catalogue.0.into_iter().collect()
}

fn unsigned(width: u32, lanes: usize) -> Ty {
    Ty::unsigned(width).lanes(lanes)
}

/// A number without a pattern, the same on every run.
fn scrambled(seed: usize, width: u32) -> i64 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> (64 - width)) as i64
}

impl Catalogue {
    fn add(&mut self, name: String, circuit: impl for<'m> FnOnce(&'m Builder) -> Signal<'m>) {
        let m = Builder::new(&name, "A primitive for calibration.");
        m.output("y", circuit(&m));
        self.0.push(m.finish());
    }

    fn binary(&mut self, name: &str, types: &[Ty], op: Binary) {
        for &ty in types {
            let name = format!("{name}_{}", ty.lanes(1));
            self.add(name, |m| op(m.input("a", ty), m.input("b", ty)));
        }
    }

    fn gates(&mut self) {
        let bytes = [unsigned(8, 2)];
        self.binary("and", &bytes, |a, b| a & b);
        self.binary("or_not", &bytes, |a, b| a | !b);
        self.binary("xor", &bytes, |a, b| a ^ b);
        self.binary("mask", &bytes, |a, b| b.bit(0).mux(a, 0));
        self.binary("and_or", &[unsigned(32, 1)], |a, b| {
            (a & b).repack(unsigned(8, 4)).reduce(ReduceOp::Or, 2)
        });
        for group in [3, 8] {
            self.add(format!("any_of{group}"), |m| {
                m.input("a", unsigned(1, 8 * group)).reduce(ReduceOp::Or, group)
            });
        }
        for depth in [1, 2, 4] {
            self.add(format!("mux_chain{depth}"), |m| {
                let (selects, values) =
                    (m.input("s", unsigned(1, depth)), m.input("a", unsigned(16, depth + 1)));
                let link = |rest, lane| selects.lane(lane).mux(values.lane(lane), rest);
                (0..depth).fold(values.lane(depth), link)
            });
        }
        self.binary("masked_mux", &[unsigned(16, 2)], |a, b| {
            b.lane(0).bit(0).mux(b.lane(0).bit(1).mux(a.lane(0), a.lane(1)), 0)
        });
    }

    fn operators(&mut self) {
        let widths = [unsigned(4, 4), unsigned(9, 2), unsigned(22, 1)];
        self.binary("add", &widths, |a, b| a + b);
        self.binary("sub", &widths, |a, b| a - b);
        self.binary("less", &widths, |a, b| a.lt(b));
        self.binary("min", &widths, |a, b| a.min(b));
        self.binary("equal", &widths[..2], |a, b| a.is(b));
        let narrow =
            [unsigned(2, 4), Ty::signed(4).lanes(4), unsigned(5, 4), Ty::signed(8).lanes(2)];
        self.binary("difference", &narrow, |a, b| a.abs_diff(b));
        self.binary("times", &[unsigned(5, 1), Ty::signed(6), Ty::signed(10)], |a, b| a.times(b));
        self.binary("shift", &widths[1..], |a, b| a.shift_right(b.bits(0, 4)));
        self.binary("add_narrow", &widths[1..], |a, b| a + b.bits(0, 3).resize(a.width()));
        let signed = [Ty::signed(10).lanes(2)];
        self.binary("add_narrow", &signed, |a, b| a + b.resize(2).resize(a.width()));
        self.binary("times_narrow", &signed, |a, b| a.times(b.resize(2)));
        self.binary("times_mixed", &[unsigned(7, 2)], |a, b| {
            a.to_signed().times(b.resize(3).as_signed())
        });
        self.binary("negated", &signed, |a, b| {
            b.bit(0).mux(a.builder().constant(a.ty(), 0) - a, a)
        });
        self.binary("clamped", &signed, |a, _| a.min(3).max(-3).resize(3));
    }

    fn constant_operands(&mut self) {
        let widths = [unsigned(6, 2), unsigned(16, 1)];
        self.binary("increment", &widths, |a, _| a + 1);
        self.binary("decrement", &widths, |a, _| a - 3);
        self.binary("below", &widths, |a, _| a.lt(scrambled(1, a.width())));
        self.binary("capped", &widths, |a, _| a.min(15).resize(4));
        self.binary("is", &widths[1..], |a, _| a.is(scrambled(2, a.width())));
        self.binary("scaled", &[unsigned(10, 1)], |a, _| {
            a.times(a.builder().constant(Ty::unsigned(9), 373))
        });
        self.binary("decoder", &[unsigned(5, 1)], |a, _| a.builder().lane_numbers(32).is(a));
        self.binary("thermometer", &[unsigned(5, 1)], |a, _| a.builder().lane_numbers(24).lt(a));
    }

    fn reductions(&mut self) {
        for ty in [unsigned(1, 24), unsigned(3, 6), unsigned(6, 12), Ty::signed(12).lanes(5)] {
            self.add(format!("sum_{}", ty.lanes(1)), |m| m.input("a", ty).sum());
        }
        for ty in [unsigned(6, 8), unsigned(13, 6)] {
            let name = format!("least_{}", ty.lanes(1));
            self.add(name, |m| m.input("a", ty).reduce(ReduceOp::Min, ty.lanes));
        }
    }

    fn selections(&mut self) {
        for (count, width) in [(4, 16), (11, 6), (16, 3), (32, 8)] {
            self.add(format!("select{count}"), |m| {
                m.input("a", unsigned(width, count)).select(m.input("i", Ty::index(count)), 1)
            });
        }
        self.add("slide".into(), |m| {
            m.input("a", unsigned(4, 20)).select_run(m.input("i", Ty::index(16)), 1, 5)
        });
        for (size, width) in [(12, 4), (32, 7)] {
            self.add(format!("table{size}"), |m| {
                let entries = (0..size).map(|entry| scrambled(entry, width));
                m.constants(Ty::unsigned(width), entries).lookup(m.input("i", Ty::index(size)))
            });
        }
    }

    fn registers(&mut self) {
        let word = [unsigned(16, 1)];
        self.binary("stage", &word, |a, _| a.staged("q"));
        self.binary("stage_reset", &word, |a, _| a.staged_reset("q"));
        self.binary("sample", &word, |a, b| a.sampled("q", b.bit(0)));
        self.binary("sample_chain", &word, |a, b| a.sampled("p", b.bit(0)).sampled("q", b.bit(1)));
        self.binary("sample_reset", &word, |a, b| {
            let q = a.builder().register_reset("q", a.ty(), 0);
            a.builder().when(b.bit(0), || q.set(a));
            q
        });
        self.binary("sample_either", &word, |a, b| {
            let q = a.builder().register("q", a.ty());
            a.builder().when(b.bit(0), || q.set(a)).or_when(b.bit(1), || q.set(b));
            q
        });
        self.binary("counter", &[unsigned(4, 1), unsigned(12, 1)], |a, _| {
            let q = a.builder().register_reset("q", a.ty(), 0);
            a.builder().when(a.bit(0), || q.set(0)).or_when(a.bit(1), || q.set(q + 1));
            q
        });
        self.add("machine".into(), |m| {
            let (_, states) = m.fsm("state", ["a", "b", "c", "d", "e", "f"]);
            let events = m.input("events", unsigned(1, states.len()));
            for (number, state) in states.iter().enumerate() {
                let next = states[(number + 1) % states.len()];
                state.run(|| _ = m.when(events.lane(number), || next.enter()));
            }
            m.join(&states.map(|state| state.active()))
        });
    }

    fn memories(&mut self) {
        let shapes = [(2, 4, 6), (3, 1, 24), (8, 2, 3), (8, 1, 16), (40, 1, 2), (32, 2, 8)];
        for (depth, banks, width) in shapes {
            self.add(format!("store{depth}x{width}"), |m| {
                let (role, row) = (MemoryRole::Buffer, Ty::unsigned(width));
                let shape = MemoryShape { name: "words", doc: "Words.", role, depth, banks, row };
                let port = WritePort {
                    enable: m.input("write", Ty::BIT.lanes(banks)),
                    address: m.input("address", Ty::index(depth)),
                    data: m.input("data", row),
                };
                match depth {
                    ..=8 => m.register_file(shape, port, m.input("read", Ty::index(depth))),
                    _ => m.ram(shape, port, m.input("read", Ty::BIT)),
                }
            });
        }
    }
}
