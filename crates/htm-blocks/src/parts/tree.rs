//! Reductions with a register after every few levels.

use netlist::{ReduceOp, Signal, index_bits};

/// Lanes that one stage of adders takes. Carry-save trees make this cheaper than comparisons.
const SUM_RADIX: usize = 16;
/// Lanes that one stage of comparators takes, up to and beyond [`NARROW_BITS`].
const NARROW_RADIX: usize = 8;
const WIDE_RADIX: usize = 4;
const NARROW_BITS: u32 = 16;

/// A pipelined reduction of all lanes to one.
#[derive(Clone, Copy, Debug)]
pub struct Tree {
    op: ReduceOp,
    lanes: usize,
    radix: usize,
    /// The lanes of a first stage that is there even for one lane.
    first_radix: Option<usize>,
}

impl Tree {
    /// A sum whose first stage adds only `first_radix` lanes, which leaves time for the logic
    /// that makes them.
    pub fn sum(lanes: usize, first_radix: usize) -> Tree {
        Tree { op: ReduceOp::Sum, lanes, radix: SUM_RADIX, first_radix: Some(first_radix) }
    }

    /// The least of lanes that are `width` bits wide.
    pub fn min(lanes: usize, width: u32) -> Tree {
        let radix = if width <= NARROW_BITS { NARROW_RADIX } else { WIDE_RADIX };
        Tree { op: ReduceOp::Min, lanes, radix, first_radix: None }
    }

    fn groups(self) -> Vec<usize> {
        let mut groups = Vec::from_iter(self.first_radix);
        let mut lanes = self.lanes.div_ceil(self.first_radix.unwrap_or(1));
        while lanes > 1 {
            groups.push(self.radix);
            lanes = lanes.div_ceil(self.radix);
        }
        groups
    }

    /// Cycles from the lanes to the result.
    pub fn latency(self) -> usize {
        self.groups().len()
    }

    /// Makes the hardware.
    pub fn build<'m>(self, name: &str, lanes: Signal<'m>) -> Signal<'m> {
        let groups = self.groups();
        groups.iter().enumerate().fold(lanes, |lanes, (stage, &group)| {
            let is_last = stage + 1 == groups.len();
            let name = if is_last { name.to_owned() } else { format!("{name}_part{}", stage + 1) };
            lanes.reduce(self.op, group).staged(&name)
        })
    }
}

/// A pipelined search for the least lane. Each lane carries its number in its low bits, so ties
/// go to the lowest lane, and one comparison serves value and position.
#[derive(Clone, Copy, Debug)]
pub struct ArgMin(Tree);

impl ArgMin {
    /// For `lanes` lanes of `width` bits.
    pub fn new(lanes: usize, width: u32) -> ArgMin {
        ArgMin(Tree::min(lanes, width + index_bits(lanes)))
    }

    /// Cycles from the lanes to the result.
    pub fn latency(self) -> usize {
        self.0.latency()
    }

    /// The least value and its lane.
    pub fn build<'m>(self, name: &str, lanes: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
        let numbers = lanes.builder().lane_numbers(lanes.lanes());
        let least = self.0.build(name, lanes.above(numbers).named(&format!("{name}_key")));
        (least >> numbers.width(), least.bits(0, numbers.width()))
    }
}

/// A register with the least `value` since the last `first`, over the cycles that are `valid`.
pub fn running_min<'m>(
    name: &str,
    value: Signal<'m>,
    valid: Signal<'m>,
    first: Signal<'m>,
) -> Signal<'m> {
    let m = value.builder();
    let least = m.register(name, value.ty());
    m.when(valid, || least.set(first.mux(value, least.min(value))));
    least
}
