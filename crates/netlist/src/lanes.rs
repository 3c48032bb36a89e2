//! Operators that move, pick or combine lanes.

use crate::{Axis, Builder, Op, ReduceOp, Signal, Ty, index_bits};

impl Builder {
    /// The lanes of `parts` one after another, the first part's at lane 0.
    #[track_caller]
    pub fn join<'m>(&'m self, parts: &[Signal<'m>]) -> Signal<'m> {
        if let [only] = parts {
            return *only;
        }
        let lane = parts.first().map_or(Ty::BIT, |part| part.ty());
        for part in parts {
            self.require_type(*part, lane.lanes(part.lanes()));
        }
        let ty = lane.lanes(parts.iter().map(|part| part.lanes()).sum());
        self.node(ty, Op::ConcatLanes(parts.iter().map(|part| part.id()).collect()))
    }
}

impl<'m> Signal<'m> {
    /// Rewires the lanes; `axes` are `(count, stride)`, outermost first. See [`Op::Shuffle`].
    #[track_caller]
    pub fn shuffle(self, start: usize, axes: &[(usize, usize)]) -> Signal<'m> {
        let m = self.builder();
        let mut merged: Vec<Axis> = Vec::new();
        for &(count, stride) in axes.iter().filter(|axis| axis.0 != 1) {
            match merged.last_mut() {
                Some(outer) if outer.stride == count * stride => {
                    *outer = Axis { count: outer.count * count, stride };
                }
                _ => merged.push(Axis { count, stride }),
            }
        }
        let reach: usize = merged.iter().map(|a| a.count.saturating_sub(1) * a.stride).sum();
        m.require(start + reach < self.lanes(), || {
            format!("{} has no lane {}", self.ty(), start + reach)
        });
        let ty = self.ty().lanes(merged.iter().map(|axis| axis.count).product());
        let in_order = matches!(merged[..], [] | [Axis { stride: 1, .. }]);
        match self.as_constant() {
            _ if in_order && ty == self.ty() => self,
            Some(value) => m.literal(ty, &[value]),
            None => m.node(ty, Op::Shuffle { source: self.id(), start, axes: merged }),
        }
    }

    /// `count` lanes from lane `start`.
    #[track_caller]
    pub fn slice(self, start: usize, count: usize) -> Signal<'m> {
        self.shuffle(start, &[(count, 1)])
    }

    /// One lane.
    #[track_caller]
    pub fn lane(self, index: usize) -> Signal<'m> {
        self.slice(index, 1)
    }

    /// All the lanes, `times` over: `a b a b`.
    #[track_caller]
    pub fn tile(self, times: usize) -> Signal<'m> {
        self.shuffle(0, &[(times, 0), (self.lanes(), 1)])
    }

    /// Each lane `times` over: `a a b b`.
    #[track_caller]
    pub fn repeat(self, times: usize) -> Signal<'m> {
        self.shuffle(0, &[(self.lanes(), 1), (times, 0)])
    }

    /// Reads the lanes as `rows` rows, and gives them column by column.
    #[track_caller]
    pub fn transpose(self, rows: usize) -> Signal<'m> {
        let columns = self.lanes() / rows.max(1);
        self.builder().require(rows * columns == self.lanes(), || {
            format!("{} does not split into {rows} rows", self.ty())
        });
        self.shuffle(0, &[(columns, 1), (rows, columns)])
    }

    /// Adds lanes of 0 before lane 0 and after the last.
    pub fn pad(self, before: usize, after: usize) -> Signal<'m> {
        let m = self.builder();
        let zeros = |lanes| (lanes > 0).then(|| m.constant(self.ty().lanes(lanes), 0));
        m.join(&[zeros(before), Some(self), zeros(after)].into_iter().flatten().collect::<Vec<_>>())
    }

    /// The packed bits, cut or filled with zeros at the top to make a `ty`.
    #[track_caller]
    pub fn repack(self, ty: Ty) -> Signal<'m> {
        let (have, want) = (self.ty().bits(), ty.bits());
        // The largest unit that divides both keeps the lanes few.
        let divides = |unit: &u32| [have, want].iter().all(|n| n.is_multiple_of(*unit as usize));
        let unit = (1..=Ty::MAX_WIDTH).rev().find(divides).unwrap_or(1);
        let (have, want) = (have / unit as usize, want / unit as usize);
        if have == want {
            return self.cast(ty);
        }
        if self.lanes() == 1 && ty.lanes == 1 {
            return self.as_unsigned().resize(ty.width).cast(ty);
        }
        let units = self.cast(Ty::unsigned(unit).lanes(have));
        if have < want { units.pad(0, want - have) } else { units.slice(0, want) }.cast(ty)
    }

    /// `count` lanes from lane `index * stride`. See [`Op::Select`].
    #[track_caller]
    pub fn select_run(self, index: Signal<'m>, stride: usize, count: usize) -> Signal<'m> {
        let m = self.builder();
        m.require_type(index, Ty::unsigned(index.width()));
        m.require(stride > 0 && count <= self.lanes(), || {
            format!("{} has no runs of {count} lanes, {stride} apart", self.ty())
        });
        let ty = self.ty().lanes(count);
        match index.as_constant().map(|index| index.saturating_mul(stride as i128)) {
            Some(start) if start <= self.lanes() as i128 - count as i128 => {
                self.slice(start as usize, count)
            }
            Some(_) => m.constant(ty, 0),
            None => m.node(ty, Op::Select { source: self.id(), index: index.id(), stride }),
        }
    }

    /// Row `index` of the rows of `count` lanes.
    #[track_caller]
    pub fn select(self, index: Signal<'m>, count: usize) -> Signal<'m> {
        self.select_run(index, count, count)
    }

    /// Looks up every lane of `index` in this one table.
    #[track_caller]
    pub fn lookup(self, index: Signal<'m>) -> Signal<'m> {
        self.lookup_sized(index, self.lanes())
    }

    /// Looks up each lane of `index` in a table of its own; the tables follow one another here.
    #[track_caller]
    pub fn lookup_each(self, index: Signal<'m>) -> Signal<'m> {
        self.builder().require(self.lanes().is_multiple_of(index.lanes()), || {
            format!("{} does not split into {} tables", self.ty(), index.lanes())
        });
        self.lookup_sized(index, self.lanes() / index.lanes())
    }

    #[track_caller]
    fn lookup_sized(self, index: Signal<'m>, size: usize) -> Signal<'m> {
        self.builder().require_type(index, Ty { signed: false, ..index.ty() });
        let op = Op::Lookup { table: self.id(), index: index.id(), size };
        self.builder().node(self.ty().lanes(index.lanes()), op)
    }

    /// Combines each `group` neighbouring lanes into one. See [`Op::Reduce`].
    #[track_caller]
    pub fn reduce(self, op: ReduceOp, group: usize) -> Signal<'m> {
        let group = group.min(self.lanes());
        if group <= 1 {
            return self;
        }
        let growth = if op == ReduceOp::Sum { index_bits(group) } else { 0 };
        let ty = self.ty().with_width(self.width() + growth).lanes(self.lanes().div_ceil(group));
        self.builder().node(ty, Op::Reduce { op, source: self.id(), group })
    }

    /// The exact sum of all lanes.
    #[track_caller]
    pub fn sum(self) -> Signal<'m> {
        self.reduce(ReduceOp::Sum, self.lanes())
    }

    /// The or of all lanes.
    pub fn any(self) -> Signal<'m> {
        self.reduce(ReduceOp::Or, self.lanes())
    }

    /// The and of all lanes.
    pub fn all(self) -> Signal<'m> {
        self.reduce(ReduceOp::And, self.lanes())
    }
}
