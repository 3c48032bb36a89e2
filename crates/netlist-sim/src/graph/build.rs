//! Makes nodes, folding what is constant and breaking up what the code generator cannot do.

use netlist::{BinaryOp, ReduceOp, Ty, bits_for};

use super::{Graph, Id, Map, Op, Position};

/// A group is unrolled in full, so larger ones are reduced in two steps.
const LARGEST_GROUP: usize = 64;

impl Graph {
    /// `bits` has a pattern for each lane, or one for all.
    pub fn constants(&mut self, ty: Ty, bits: &[u64]) -> Id {
        self.add(ty, Op::Const(bits.iter().map(|&bits| ty.value(bits)).collect()), &[])
    }

    pub fn constant(&mut self, ty: Ty, value: i128) -> Id {
        self.constants(ty, &[value as u64])
    }

    fn lanewise(&mut self, lane: Ty, op: Op, args: &[Id]) -> Id {
        let lanes = args.iter().map(|&arg| self[arg].ty.lanes).max().unwrap_or(1);
        let id = self.add(lane.lanes(lanes), op, args);
        self.value(id).map_or(id, |value| self.constant(lane.lanes(lanes), value))
    }

    /// Wraps every lane to the width and signedness of `lane`.
    pub fn convert(&mut self, source: Id, lane: Ty) -> Id {
        let ty = lane.lanes(self[source].ty.lanes);
        match &self[source].op {
            _ if ty == self[source].ty => source,
            Op::Const(values) => {
                let bits: Vec<_> = values.iter().map(|&value| value as u64).collect();
                self.constants(ty, &bits)
            }
            Op::Convert if !self.wraps(source) => self.convert(self[source].args[0], lane),
            _ => self.lanewise(ty, Op::Convert, &[source]),
        }
    }

    pub fn not(&mut self, source: Id) -> Id {
        let ones = self.constant(self[source].ty.lanes(1), -1);
        self.binary(BinaryOp::Xor, source, ones)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        let ty = self[a].ty;
        let lanes = ty.lanes.max(self[b].ty.lanes);
        for (kept, other) in [(a, b), (b, a)] {
            let is_neutral = match op {
                BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add => self.value(other) == Some(0),
                BinaryOp::And => self.value(other) == Some(ty.value(u64::MAX)),
                _ => false,
            };
            if is_neutral {
                return self.broadcast(kept, lanes);
            }
        }
        let lane = match op {
            BinaryOp::Shl | BinaryOp::Shr => return self.shift(op, a, b),
            BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le => Ty::BIT,
            BinaryOp::AbsDiff => Ty::unsigned(ty.width),
            BinaryOp::Mul => ty.with_width(ty.width + self[b].ty.width),
            _ => ty,
        };
        self.lanewise(lane, Op::Binary(op), &[a, b])
    }

    pub fn mux(&mut self, select: Id, on_true: Id, on_false: Id) -> Id {
        let id = self.lanewise(self[on_true].ty, Op::Mux, &[select, on_true, on_false]);
        match self.value(select) {
            Some(0) => self.broadcast(on_false, self[id].ty.lanes),
            Some(_) => self.broadcast(on_true, self[id].ty.lanes),
            None => id,
        }
    }

    /// `index < limit`, for an unsigned index and any limit.
    pub fn below(&mut self, index: Id, limit: usize) -> Id {
        if self.range(index).1 < limit as i128 {
            return self.constant(Ty::BIT, 1);
        }
        let limit = self.constant(self[index].ty.lanes(1), limit as i128);
        self.binary(BinaryOp::Lt, index, limit)
    }

    /// `min(index, limit - 1)`.
    fn clamp(&mut self, index: Id, limit: usize) -> Id {
        if self.range(index).1 < limit as i128 {
            return index;
        }
        let last = self.constant(self[index].ty.lanes(1), limit as i128 - 1);
        let clamped = self.binary(BinaryOp::Min, index, last);
        self.convert(clamped, Ty::index(limit))
    }

    /// `value` where `index < limit`, and 0 elsewhere.
    fn zero_from(&mut self, value: Id, index: Id, limit: usize) -> Id {
        let (inside, zero) = (self.below(index, limit), self.constant(self[value].ty.lanes(1), 0));
        self.mux(inside, value, zero)
    }

    fn shift(&mut self, op: BinaryOp, source: Id, amount: Id) -> Id {
        let ty = self[source].ty;
        let clamped = self.clamp(amount, ty.width as usize);
        let shifted = if self[amount].is_scalar() {
            self.lanewise(ty, Op::Binary(op), &[source, clamped])
        } else {
            // SIMD shifts move all lanes alike, so this is a barrel shifter.
            (0..bits_for(self.range(clamped).1 as u64)).fold(source, |value, bit| {
                let select = self.field(clamped, bit, Ty::BIT);
                let moved = self.shift_by(op, value, (1 << bit).min(ty.width - 1));
                self.mux(select, moved, value)
            })
        };
        if op == BinaryOp::Shr && ty.signed {
            return shifted;
        }
        self.zero_from(shifted, amount, ty.width as usize)
    }

    fn shift_by(&mut self, op: BinaryOp, source: Id, bits: u32) -> Id {
        let amount = self.constant(Ty::unsigned(6), bits.into());
        if bits == 0 { source } else { self.shift(op, source, amount) }
    }

    /// The bits of a `lane` from bit `low` up.
    pub fn field(&mut self, source: Id, low: u32, lane: Ty) -> Id {
        let shifted = self.shift_by(BinaryOp::Shr, source, low);
        self.convert(shifted, lane)
    }

    /// `{high, low}` in each lane.
    pub fn above(&mut self, high: Id, low: Id) -> Id {
        let low_width = self[low].ty.width;
        let lane = self[high].ty.with_width(self[high].ty.width + low_width);
        let (high, low) = (self.convert(high, lane), self.convert(low, Ty::unsigned(low_width)));
        let (high, low) = (self.shift_by(BinaryOp::Shl, high, low_width), self.convert(low, lane));
        self.binary(BinaryOp::Or, high, low)
    }

    pub fn shuffle(&mut self, source: Id, map: Map) -> Id {
        let ty = self[source].ty.lanes(map.lanes());
        match self.value(source) {
            Some(value) => self.constant(ty, value),
            None if map.is_contiguous() && ty == self[source].ty => source,
            None => self.add(ty, Op::Shuffle(map), &[source]),
        }
    }

    /// The source over and over, to make `lanes`.
    pub fn broadcast(&mut self, source: Id, lanes: usize) -> Id {
        let have = self[source].ty.lanes;
        self.shuffle(source, Map::new(0, [(lanes / have, 0), (have, 1)]))
    }

    /// Each lane `times` over.
    pub fn repeat(&mut self, source: Id, times: usize) -> Id {
        self.shuffle(source, Map::new(0, [(self[source].ty.lanes, 1), (times, 0)]))
    }

    pub fn join(&mut self, parts: &[Id], rows: usize) -> Id {
        let lanes = parts.iter().map(|&part| self[part].ty.lanes).sum();
        self.add(self[parts[0]].ty.lanes(lanes), Op::Join { rows }, parts)
    }

    /// The packed bits, cut or filled with zeros to make a `ty`.
    pub fn repack(&mut self, source: Id, ty: Ty) -> Id {
        let have = self[source].ty;
        if have.lanes == ty.lanes && have.width == ty.width {
            return self.convert(source, ty);
        }
        let mut bits = self.convert(source, Ty::unsigned(have.width));
        let missing = ty.bits().saturating_sub(have.bits()).div_ceil(have.width as usize);
        if missing > 0 {
            let zeros = self.constant(Ty::unsigned(have.width).lanes(missing), 0);
            bits = self.join(&[bits, zeros], 1);
        }
        self.add(ty, Op::Repack, &[bits])
    }

    /// Lane `i` is table lane `map(i) + index[i] * stride`, or 0 from index `size` up.
    pub fn gather(&mut self, table: Id, index: Id, map: Map, stride: usize, size: usize) -> Id {
        let lane = self[table].ty;
        if size == 1 && self[table].is_scalar() {
            let only = self.shuffle(table, map);
            return self.zero_from(only, index, size);
        }
        if self[index].is_scalar() {
            let reach = map.source(Position::default().plus(map.lanes() - 1)).lane + 1;
            let run = self.add(lane.lanes(reach), Op::Run { stride, size }, &[table, index]);
            return self.shuffle(run, map);
        }
        let clamped = self.clamp(index, size);
        let ty = lane.lanes(map.lanes());
        let entries = self.add(ty, Op::Gather { map, stride }, &[table, clamped]);
        self.zero_from(entries, index, size)
    }

    /// One of the `depth` words of a memory, as a view that can also be written.
    pub fn word(&mut self, memory: Id, address: Id, lanes: usize, depth: usize) -> Id {
        self.gather(memory, address, Map::new(0, [(lanes, 1)]), lanes, depth)
    }

    /// Combines groups within each of `rows` rows, whose last group may be short, into `lane`s.
    pub fn reduce(&mut self, op: ReduceOp, source: Id, group: usize, rows: usize, lane: Ty) -> Id {
        let lanes = self[source].ty.lanes;
        let row = lanes / rows;
        let short = row % group;
        if group == 1 {
            self.convert(source, lane)
        } else if short > 0 {
            let parts = [(0, row - short, group), (row - short, short, short)];
            let parts = parts.map(|(start, count, group)| {
                let part = self.shuffle(source, Map::new(start, [(rows, row), (count, 1)]));
                self.reduce(op, part, group, rows, lane)
            });
            self.join(&parts, rows)
        } else if group > LARGEST_GROUP {
            let partial = self.reduce(op, source, LARGEST_GROUP, lanes / group, lane);
            self.reduce(op, partial, group.div_ceil(LARGEST_GROUP), 1, lane)
        } else {
            self.add(lane.lanes(lanes / group), Op::Reduce { op, group }, &[source])
        }
    }
}
