//! Seeded random netlists that use every operator.

use std::sync::Arc;

use netlist::{Builder, MemoryRole, MemoryShape, Module, ReduceOp, Signal, Ty, WritePort};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn random_design(seed: u64) -> Arc<Module> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let most_lanes = *[1, 6, 40, 300].choose(&mut rng).unwrap();
    let widest = *[4, 8, 16, 32, 64, 64].choose(&mut rng).unwrap();
    module(&mut rng, Limits { most_lanes, widest, depth: 2 })
}

/// Bits of a lane, with the extremes and small numbers far likelier than chance.
pub fn random_bits(rng: &mut ChaCha8Rng, ty: Ty) -> u64 {
    let choices = [0, u64::MAX, ty.min() as u64, ty.max() as u64, rng.random_range(0..20)];
    ty.mask() & if rng.random() { rng.random() } else { *choices.choose(rng).unwrap() }
}

#[derive(Clone, Copy)]
struct Limits {
    most_lanes: usize,
    widest: u32,
    /// Levels of children below; 0 makes a leaf without memories, which can be repeated.
    depth: usize,
}

struct Maker<'m> {
    m: &'m Builder,
    rng: &'m mut ChaCha8Rng,
    limits: Limits,
    signals: Vec<Signal<'m>>,
}

fn module(rng: &mut ChaCha8Rng, limits: Limits) -> Arc<Module> {
    let m = Builder::new("random", "Random logic.");
    let mut maker = Maker { m: &m, rng, limits, signals: Vec::new() };
    let mut registers = Vec::new();
    for number in 0..4 {
        let ty = maker.ty();
        maker.signals.push(m.input(&format!("in{number}"), ty));
        let (ty, has_reset) = (maker.ty(), maker.rng.random());
        let reset = random_bits(maker.rng, ty);
        registers.push(if has_reset {
            m.register_reset("r", ty, reset)
        } else {
            m.register("r", ty)
        });
    }
    maker.signals.extend(&registers);
    for _ in 0..14 {
        let signal = maker.operator();
        maker.signals.push(signal);
    }
    for (number, register) in registers.into_iter().enumerate() {
        let (next, enable) = (maker.like(register.ty()), maker.like(Ty::BIT));
        let is_gated = maker.rng.random() && enable.as_constant().is_none();
        let enable = if is_gated { enable } else { m.bit(true) };
        m.when(enable, || register.set(next));
        m.output(&format!("register{number}"), register);
    }
    // Showing few signals leaves the others to be fused into their users.
    for number in 0..5 {
        m.output(&format!("out{number}"), maker.any());
    }
    m.finish().unwrap()
}

impl<'m> Maker<'m> {
    fn up_to(&mut self, most: usize) -> usize {
        let any = self.rng.random_range(1..=most);
        if self.rng.random() { any } else { 1 << any.ilog2() }
    }

    fn width(&mut self, most: u32) -> u32 {
        self.up_to(most.min(self.limits.widest) as usize) as u32
    }

    fn ty(&mut self) -> Ty {
        let lanes =
            if self.rng.random_ratio(1, 3) { 1 } else { self.up_to(self.limits.most_lanes) };
        Ty { lanes, width: self.width(64), signed: self.rng.random() }
    }

    fn any(&mut self) -> Signal<'m> {
        let recent = if self.rng.random() { self.signals.len() - 3 } else { 0 };
        *self.signals[recent..].choose(self.rng).unwrap()
    }

    /// Some signal made to have type `ty`, or now and then a constant.
    fn like(&mut self, ty: Ty) -> Signal<'m> {
        if self.rng.random_ratio(1, 8) {
            let lanes = if self.rng.random() { ty.lanes } else { 1 };
            let values: Vec<_> = (0..lanes).map(|_| random_bits(self.rng, ty)).collect();
            let signed = Ty::signed(ty.width);
            let lanes =
                self.m.constants(signed, values.iter().map(|&bits| signed.value(bits) as i64));
            return self.m.constant(signed.lanes(ty.lanes), lanes).cast(ty);
        }
        let source = self.any();
        let source = source.tile(ty.lanes.div_ceil(source.lanes())).slice(0, ty.lanes);
        source.resize(ty.width).cast(ty)
    }

    /// An operand to go lane by lane with `lanes` lanes.
    fn beside(&mut self, lanes: usize, lane: Ty) -> Signal<'m> {
        let lanes = if self.rng.random_ratio(1, 4) { 1 } else { lanes };
        self.like(lane.lanes(lanes))
    }

    fn index(&mut self, lanes: usize, count: usize) -> Signal<'m> {
        let width =
            if self.rng.random_ratio(1, 5) { self.width(64) } else { Ty::index(count).width };
        self.like(Ty::unsigned(width).lanes(lanes))
    }

    fn operator(&mut self) -> Signal<'m> {
        let a = self.any();
        let (ty, lanes, width) = (a.ty(), a.lanes(), a.width());
        let b = self.beside(lanes, ty);
        match self.rng.random_range(0..36) {
            0 => a & b,
            1 => a | b,
            2 => a ^ b,
            3 => a + b,
            4 => a - b,
            5 => a.abs_diff(b),
            6 => a.min(b),
            7 => a.max(b),
            8 => a.is(b),
            9 => a.is_not(b),
            10 => a.lt(b),
            11 => a.le(b),
            12 => !a,
            13 => self.beside(lanes, Ty::BIT).mux(a, b),
            14 => (a.lt(b) | !a.is(b)).mux(self.like(ty.with_width(5)), 0),
            15 | 16 if width < 64 => {
                let other = ty.with_width(self.width(64 - width));
                let other = self.beside(lanes, other);
                if self.rng.random() { a.times(other) } else { a.above(other) }
            }
            17 => a.shift_left(self.index(b.lanes(), width as usize)),
            18 => a.shift_right(self.index(b.lanes(), width as usize)),
            19 => a.resize(self.width(64)),
            20 => {
                let low = self.rng.random_range(0..width);
                a.bits(low, self.width(width - low))
            }
            21 => a.repack(self.ty()),
            22 if lanes <= 600 => self.m.join(&[a, b, a]),
            23 | 24 => self.shuffle(a),
            25 => {
                let (count, stride) = (self.up_to(lanes), self.up_to(lanes));
                a.select_run(self.index(1, lanes / stride), stride, count)
            }
            26 => {
                let indices = self.ty().lanes;
                a.lookup(self.index(indices, lanes))
            }
            27 => {
                let size = self.up_to(lanes.min(16));
                a.slice(0, lanes / size * size).lookup_each(self.index(lanes / size, size))
            }
            28..=30 if width <= 52 => a.reduce(ReduceOp::Sum, self.up_to(lanes)),
            31 | 32 => {
                let ops = [ReduceOp::Min, ReduceOp::Max, ReduceOp::And, ReduceOp::Or];
                a.reduce(*ops.choose(self.rng).unwrap(), self.up_to(lanes))
            }
            33 if self.limits.depth > 0 => self.memory(),
            34 | 35 if self.limits.depth > 0 => self.child(),
            _ => a.staged("stage"),
        }
    }

    fn shuffle(&mut self, source: Signal<'m>) -> Signal<'m> {
        let (mut room, mut lanes, mut axes) = (source.lanes() - 1, 1, Vec::new());
        for _ in 0..self.up_to(3) {
            let count = self.up_to(self.limits.most_lanes / lanes);
            let stride = self.up_to(room / count + 2) - 1;
            let stride = if stride * (count - 1) <= room { stride } else { 0 };
            (room, lanes) = (room - stride * (count - 1), lanes * count);
            axes.push((count, stride));
        }
        source.shuffle(self.rng.random_range(0..=room), &axes)
    }

    fn memory(&mut self) -> Signal<'m> {
        let (depth, banks, row) = (self.up_to(6), self.up_to(4), self.ty());
        let shape =
            MemoryShape { name: "memory", doc: "", role: MemoryRole::State, depth, banks, row };
        let data_lanes = if self.rng.random() { row.lanes } else { row.lanes * banks };
        let enable = self.like(Ty::BIT.lanes(banks)) & self.like(Ty::BIT);
        let port = WritePort {
            enable,
            address: self.like(Ty::index(depth)),
            data: self.like(row.lanes(data_lanes)),
        };
        if self.rng.random() {
            self.m.ram(shape, port, self.like(Ty::BIT))
        } else {
            self.m.register_file(shape, port, self.like(Ty::index(depth)))
        }
    }

    fn child(&mut self) -> Signal<'m> {
        let copies = self.up_to(self.limits.most_lanes.clamp(3, 12));
        let depth = if copies > 1 { 0 } else { self.limits.depth - 1 };
        let most_lanes = self.limits.most_lanes.div_ceil(copies);
        let inner = module(self.rng, Limits { most_lanes, depth, ..self.limits });
        let child = self.m.instances("child", Arc::clone(&inner), copies);
        for port in &inner.ports[..4] {
            let ty = inner[port.signal].ty;
            let lanes = if self.rng.random() { ty.lanes } else { ty.lanes * copies };
            child.connect(&port.name, self.like(ty.lanes(lanes)));
        }
        self.signals.extend(inner.ports[4..].iter().map(|port| child.output(&port.name)));
        child.output("out0")
    }
}
