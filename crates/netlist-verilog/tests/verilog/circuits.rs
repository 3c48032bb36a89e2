//! Random expressions of a wanted type.

use netlist::{BinaryOp, Builder, ReduceOp, Signal, Ty, index_bits};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::tools::corner;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Binary(BinaryOp),
    Reduce(ReduceOp),
    Cast,
    Not,
    Mux,
    Extend,
    Bits,
    ConcatBits,
    ConcatLanes,
    Shuffle,
    Select,
    Lookup,
    LookupEach,
}

pub fn kinds() -> Vec<Kind> {
    use {BinaryOp::*, Kind::*};
    let binary = [And, Or, Xor, Add, Sub, Mul, AbsDiff, Min, Max, Eq, Ne, Lt, Le, Shl, Shr];
    let reduce = [ReduceOp::Sum, ReduceOp::Min, ReduceOp::Max, ReduceOp::And, ReduceOp::Or];
    let others = [
        Cast,
        Not,
        Mux,
        Extend,
        Bits,
        ConcatBits,
        ConcatLanes,
        Shuffle,
        Select,
        Lookup,
        LookupEach,
    ];
    [&binary.map(Binary)[..], &reduce.map(Reduce), &others].concat()
}

impl Kind {
    /// The type nearest to `ty` that this operator can give.
    pub fn result(self, ty: Ty) -> Ty {
        use BinaryOp::*;
        match self {
            Kind::Binary(Eq | Ne | Lt | Le) => Ty::BIT.lanes(ty.lanes),
            Kind::Binary(AbsDiff) => Ty { signed: false, ..ty },
            Kind::Binary(Mul) | Kind::Extend | Kind::ConcatBits | Kind::Reduce(ReduceOp::Sum) => {
                ty.with_width(ty.width.max(2))
            }
            Kind::Bits => ty.with_width(ty.width.min(63)),
            Kind::ConcatLanes => ty.lanes(ty.lanes.max(2)),
            _ => ty,
        }
    }
}

pub struct Circuits<'m> {
    m: &'m Builder,
    rng: ChaCha8Rng,
    made: Vec<Signal<'m>>,
    inputs: usize,
}

impl<'m> Circuits<'m> {
    pub fn new(m: &'m Builder, seed: u64) -> Circuits<'m> {
        Circuits { m, rng: ChaCha8Rng::seed_from_u64(seed), made: Vec::new(), inputs: 0 }
    }

    pub fn any_type(&mut self) -> Ty {
        let any = self.rng.random_range(1..=64);
        let width = *[1, 1, 2, 3, 8, 32, 33, 64, any, any, any, any].choose(&mut self.rng).unwrap();
        let lanes = *[1, 1, 1, 2, 3, 5].choose(&mut self.rng).unwrap();
        Ty { lanes, width, signed: self.rng.random() }
    }

    fn input(&mut self, ty: Ty) -> Signal<'m> {
        self.inputs += 1;
        self.m.input(&format!("in{}", self.inputs), ty)
    }

    fn constant(&mut self, ty: Ty) -> Signal<'m> {
        let mut value = || ty.value(corner(&mut self.rng, ty));
        let values: Vec<i128> = (0..ty.lanes).map(|_| value()).collect();
        match values.iter().map(|&value| i64::try_from(value)).collect::<Result<Vec<_>, _>>() {
            Ok(values) if self.rng.random() => self.m.constants(ty, values),
            _ => self.m.constant(ty, values[0]),
        }
    }

    /// An expression at most `depth` operators deep that is not a plain constant.
    fn varying(&mut self, ty: Ty, depth: usize) -> Signal<'m> {
        let fitting: Vec<Kind> = kinds().into_iter().filter(|kind| kind.result(ty) == ty).collect();
        let kind = *fitting.choose(&mut self.rng).unwrap();
        let signal = match depth == 0 || ty.lanes > 40 {
            true => self.input(ty),
            false => self.operator(kind, ty, depth),
        };
        self.made.push(signal);
        match self.rng.random_range(0..12) {
            0 => signal.named("step"),
            1 => {
                let wire = self.m.wire("link", ty);
                wire.drive(signal);
                wire
            }
            _ => signal,
        }
    }

    /// Also a constant, or a signal that something else reads too.
    fn any(&mut self, ty: Ty, depth: usize) -> Signal<'m> {
        let earlier: Vec<_> = self.made.iter().filter(|signal| signal.ty() == ty).collect();
        match (self.rng.random_range(0..12), earlier.choose(&mut self.rng)) {
            (0, _) => self.constant(ty),
            (1, _) => self.constant(ty).named("VALUE"),
            (2 | 3, Some(signal)) => **signal,
            _ => self.varying(ty, depth),
        }
    }

    /// Two operands in either order; one may be a constant, or one lane that serves all.
    fn pair(&mut self, a: Ty, b: Ty, depth: usize) -> (Signal<'m>, Signal<'m>) {
        let lanes = if self.rng.random_ratio(1, 3) { 1 } else { a.lanes };
        if self.rng.random() {
            (self.any(a.lanes(lanes), depth), self.varying(b, depth))
        } else {
            let b = self.any(b.lanes(lanes), depth);
            (self.varying(a, depth), b)
        }
    }

    fn index_type(&mut self, count: usize) -> Ty {
        let exact = index_bits(count);
        let widths = [exact, exact, exact + 1, exact.max(2) - 1, self.rng.random_range(1..=64)];
        Ty::unsigned(*widths.choose(&mut self.rng).unwrap())
    }

    /// `kind` applied to expressions less than `depth` deep.
    pub fn operator(&mut self, kind: Kind, ty: Ty, depth: usize) -> Signal<'m> {
        let (depth, other) = (depth - 1, self.any_type().lanes(ty.lanes));
        let part = self.rng.random_range(1..ty.width.max(2));
        let count = self.rng.random_range(1..=9);
        match kind {
            Kind::Binary(op) => self.binary(op, ty, depth),
            Kind::Reduce(op) => {
                let most = if op == ReduceOp::Sum { 1 << (ty.width - 1).min(4) } else { 11 };
                let group = self.rng.random_range(2..=most);
                let growth = if op == ReduceOp::Sum { index_bits(group) } else { 0 };
                let short = if ty.lanes > 1 { self.rng.random_range(0..group) } else { 0 };
                let source = ty.with_width(ty.width - growth).lanes(ty.lanes * group - short);
                self.varying(source, depth).reduce(op, group)
            }
            Kind::Cast => {
                let widths: Vec<u32> =
                    (1..=64).filter(|&w| ty.bits().is_multiple_of(w as usize)).collect();
                let width = *widths.choose(&mut self.rng).unwrap();
                let source = other.with_width(width).lanes(ty.bits() / width as usize);
                self.varying(source, depth).cast(ty)
            }
            Kind::Not => !self.varying(ty, depth),
            Kind::Mux => {
                let lanes = if self.rng.random() { 1 } else { ty.lanes };
                let (on_true, on_false) = self.pair(ty, ty, depth);
                self.varying(Ty::BIT.lanes(lanes), depth).mux(on_true, on_false)
            }
            Kind::Extend => self.varying(ty.with_width(part), depth).resize(ty.width),
            Kind::Bits => {
                let width = self.rng.random_range(ty.width + 1..=64);
                let low = self.rng.random_range(0..=width - ty.width);
                match self.rng.random() {
                    true => (self.varying(ty.with_width(width), depth) >> low).resize(ty.width),
                    false => {
                        self.varying(other.with_width(width), depth).bits(low, ty.width).cast(ty)
                    }
                }
            }
            Kind::ConcatBits => {
                let (high, low) = (ty.with_width(part), other.with_width(ty.width - part));
                let (high, low) = self.pair(high, low, depth);
                high.above(low)
            }
            Kind::ConcatLanes => {
                let first = self.rng.random_range(1..ty.lanes);
                let parts = [
                    self.any(ty.lanes(first), depth),
                    self.varying(ty.lanes(ty.lanes - first), depth),
                ];
                self.m.join(&parts)
            }
            Kind::Shuffle => {
                let divisors: Vec<usize> =
                    (1..=ty.lanes).filter(|&n| ty.lanes.is_multiple_of(n)).collect();
                let outer = *divisors.choose(&mut self.rng).unwrap();
                let axes = [outer, ty.lanes / outer].map(|n| (n, self.rng.random_range(0..3)));
                let reach: usize = axes.iter().map(|(count, stride)| (count - 1) * stride).sum();
                self.varying(ty.lanes(count + reach), depth).shuffle(count / 2, &axes)
            }
            Kind::Select => {
                let stride = self.rng.random_range(1..=ty.lanes + 1);
                let lanes = ty.lanes + (count - 1) * stride + self.rng.random_range(0..stride);
                let (source, index) = (self.any(ty.lanes(lanes), depth), self.index_type(count));
                source.select_run(self.varying(index, depth), stride, ty.lanes)
            }
            Kind::Lookup | Kind::LookupEach => {
                let index = self.index_type(count).lanes(ty.lanes);
                let index = self.varying(index, depth);
                match kind {
                    Kind::Lookup => self.any(ty.lanes(count), depth).lookup(index),
                    _ => self.any(ty.lanes(count * ty.lanes), depth).lookup_each(index),
                }
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Ty, depth: usize) -> Signal<'m> {
        use BinaryOp::*;
        let other = self.any_type().lanes(ty.lanes);
        let (a, b) = match op {
            Eq | Ne | Lt | Le => (other, other),
            AbsDiff => (other.with_width(ty.width), other.with_width(ty.width)),
            Shl | Shr => (ty, self.index_type(ty.width as usize).lanes(ty.lanes)),
            Mul => {
                let part = self.rng.random_range(1..ty.width);
                (ty.with_width(part), ty.with_width(ty.width - part))
            }
            _ => (ty, ty),
        };
        let (a, b) = self.pair(a, b, depth);
        match op {
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Add => a + b,
            Sub => a - b,
            Mul => a.times(b),
            AbsDiff => a.abs_diff(b),
            Min => a.min(b),
            Max => a.max(b),
            Eq => a.is(b),
            Ne => a.is_not(b),
            Lt => a.lt(b),
            Le => a.le(b),
            Shl => a.shift_left(b),
            Shr => a.shift_right(b),
        }
    }
}
