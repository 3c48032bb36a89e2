//! Operators that work lane by lane.
//!
//! Constant operands are folded where a degenerate size would otherwise leave a comparison that
//! is always true, which lint tools report.

use std::ops;

use crate::{BinaryOp, Op, Operand, Signal, Ty};

impl<'m> Signal<'m> {
    /// A lane-by-lane node, with the lanes of whichever operands have more than one.
    #[track_caller]
    fn elementwise(self, lane: Ty, op: Op, operands: &[Signal<'m>]) -> Signal<'m> {
        let lanes = operands.iter().map(|operand| operand.lanes()).max().unwrap_or(1);
        for operand in operands {
            self.builder().require([1, lanes].contains(&operand.lanes()), || {
                format!("{} lanes meet {lanes}", operand.lanes())
            });
        }
        self.builder().node(lane.lanes(lanes), op)
    }

    #[track_caller]
    fn binary(self, op: BinaryOp, other: impl Operand<'m>) -> Signal<'m> {
        let other = other.signal(self.builder(), self.ty());
        self.builder().require_type(other, self.ty().lanes(other.lanes()));
        let lane = match op {
            BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le => Ty::BIT,
            BinaryOp::AbsDiff => Ty::unsigned(self.width()),
            _ => self.ty(),
        };
        let result = self.elementwise(lane, Op::Binary(op, self.id(), other.id()), &[self, other]);
        self.folded(op, other).map_or(result, |simple| simple.fit(self.builder(), result.ty()))
    }

    fn folded(self, op: BinaryOp, other: Signal<'m>) -> Option<Signal<'m>> {
        let (a, b) = (self.as_constant(), other.as_constant());
        let (min, max) = (Some(self.ty().min()), Some(self.ty().max()));
        let ones = Some(self.ty().value(u64::MAX));
        let truth = |value| Some(self.builder().bit(value));
        let both = a.is_some() && b.is_some();
        match op {
            BinaryOp::And if a == Some(0) || b == ones => Some(self),
            BinaryOp::And if b == Some(0) || a == ones => Some(other),
            BinaryOp::Or if a == ones || b == Some(0) => Some(self),
            BinaryOp::Or if b == ones || a == Some(0) => Some(other),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor if b == Some(0) => Some(self),
            BinaryOp::Min if a == min || b == max => Some(self),
            BinaryOp::Min if b == min || a == max => Some(other),
            BinaryOp::Max if a == max || b == min => Some(self),
            BinaryOp::Max if b == max || a == min => Some(other),
            BinaryOp::Eq if both => truth(a == b),
            BinaryOp::Ne if both => truth(a != b),
            BinaryOp::Lt if both => truth(a < b),
            BinaryOp::Le if both => truth(a <= b),
            BinaryOp::Lt if b == min || a == max => truth(false),
            BinaryOp::Le if a == min || b == max => truth(true),
            _ => None,
        }
    }

    /// `self == other`.
    #[track_caller]
    pub fn is(self, other: impl Operand<'m>) -> Signal<'m> {
        self.binary(BinaryOp::Eq, other)
    }

    /// `self != other`.
    #[track_caller]
    pub fn is_not(self, other: impl Operand<'m>) -> Signal<'m> {
        self.binary(BinaryOp::Ne, other)
    }

    /// `self < other`.
    #[track_caller]
    pub fn lt(self, other: impl Operand<'m>) -> Signal<'m> {
        self.binary(BinaryOp::Lt, other)
    }

    /// `self <= other`.
    #[track_caller]
    pub fn le(self, other: impl Operand<'m>) -> Signal<'m> {
        self.binary(BinaryOp::Le, other)
    }

    /// `self > other`.
    #[track_caller]
    pub fn gt(self, other: impl Operand<'m>) -> Signal<'m> {
        other.signal(self.builder(), self.ty()).lt(self)
    }

    /// `self >= other`.
    #[track_caller]
    pub fn ge(self, other: impl Operand<'m>) -> Signal<'m> {
        other.signal(self.builder(), self.ty()).le(self)
    }

    /// `self <= limit`, for a limit that need not fit in the lane.
    pub fn at_most(self, limit: i128) -> Signal<'m> {
        if limit < self.ty().min() {
            return self.builder().bit(false).tile(self.lanes());
        }
        self.le(limit.min(self.ty().max()))
    }

    /// The smaller of the two.
    #[track_caller]
    pub fn min(self, other: impl Operand<'m>) -> Signal<'m> {
        self.binary(BinaryOp::Min, other)
    }

    /// The larger of the two.
    #[track_caller]
    pub fn max(self, other: impl Operand<'m>) -> Signal<'m> {
        self.binary(BinaryOp::Max, other)
    }

    /// `|self - other|`, unsigned.
    #[track_caller]
    pub fn abs_diff(self, other: impl Operand<'m>) -> Signal<'m> {
        self.binary(BinaryOp::AbsDiff, other)
    }

    /// The exact product, as wide as both factors together.
    #[track_caller]
    pub fn times(self, other: Signal<'m>) -> Signal<'m> {
        let expected = Ty { signed: self.ty().signed, ..other.ty() };
        self.builder().require_type(other, expected);
        let lane = self.ty().with_width(self.width() + other.width());
        self.elementwise(lane, Op::Binary(BinaryOp::Mul, self.id(), other.id()), &[self, other])
    }

    /// Shifts left by a signal, keeping the width.
    #[track_caller]
    pub fn shift_left(self, amount: Signal<'m>) -> Signal<'m> {
        self.shift(BinaryOp::Shl, amount)
    }

    /// Shifts right by a signal, keeping the width and the sign.
    #[track_caller]
    pub fn shift_right(self, amount: Signal<'m>) -> Signal<'m> {
        self.shift(BinaryOp::Shr, amount)
    }

    #[track_caller]
    fn shift(self, op: BinaryOp, amount: Signal<'m>) -> Signal<'m> {
        self.builder().require_type(amount, Ty { signed: false, ..amount.ty() });
        self.elementwise(self.ty(), Op::Binary(op, self.id(), amount.id()), &[self, amount])
    }

    /// `self ? on_true : on_false`.
    #[track_caller]
    pub fn mux(self, on_true: Signal<'m>, on_false: impl Operand<'m>) -> Signal<'m> {
        let m = self.builder();
        let on_false = on_false.signal(m, on_true.ty());
        m.require_type(self, Ty::BIT.lanes(self.lanes()));
        m.require_type(on_true, on_false.ty().lanes(on_true.lanes()));
        let op = Op::Mux { select: self.id(), on_true: on_true.id(), on_false: on_false.id() };
        let result = self.elementwise(on_true.ty(), op, &[self, on_true, on_false]);
        match self.as_constant() {
            Some(0) => on_false.fit(m, result.ty()),
            Some(_) => on_true.fit(m, result.ty()),
            None => result,
        }
    }

    /// Extends each lane by its sign, or drops its upper bits.
    #[track_caller]
    pub fn resize(self, width: u32) -> Signal<'m> {
        let ty = self.ty().with_width(width);
        match self.as_constant() {
            _ if width == self.width() => self,
            Some(value) => self.builder().literal(ty, &[ty.value(value as u64)]),
            None if width > self.width() => self.builder().node(ty, Op::Extend(self.id())),
            None => self.builder().node(ty, Op::Bits { source: self.id(), low: 0 }),
        }
    }

    /// `width` bits of each lane from bit `low` up, unsigned.
    #[track_caller]
    pub fn bits(self, low: u32, width: u32) -> Signal<'m> {
        self.field(low, Ty::unsigned(width))
    }

    /// Bit `index` of each lane.
    #[track_caller]
    pub fn bit(self, index: u32) -> Signal<'m> {
        self.bits(index, 1)
    }

    #[track_caller]
    fn field(self, low: u32, lane: Ty) -> Signal<'m> {
        let ty = lane.lanes(self.lanes());
        self.builder().require(low + ty.width <= self.width(), || {
            format!("{} has no bits {low}..{}", self.ty(), low + ty.width)
        });
        match self.as_constant() {
            _ if ty.width == self.width() => self.cast(ty),
            Some(value) => self.builder().literal(ty, &[ty.value((value >> low.min(64)) as u64)]),
            None => self.builder().node(ty, Op::Bits { source: self.id(), low }),
        }
    }

    /// `{self, low}` in each lane, with the signedness of `self`.
    #[track_caller]
    pub fn above(self, low: Signal<'m>) -> Signal<'m> {
        let lane = self.ty().with_width(self.width() + low.width());
        self.elementwise(lane, Op::ConcatBits(vec![self.id(), low.id()]), &[self, low])
    }

    /// The same packed bits as another type.
    #[track_caller]
    pub fn cast(self, ty: Ty) -> Signal<'m> {
        let m = self.builder();
        m.require(ty.bits() == self.ty().bits(), || format!("{} is not {ty} long", self.ty()));
        match self.as_constant() {
            _ if ty == self.ty() => self,
            Some(value) if value == 0 || ty.lanes == self.lanes() => {
                m.literal(ty, &[ty.value(value as u64)])
            }
            _ => m.node(ty, Op::Cast(self.id())),
        }
    }

    /// The same bits, read as two's complement.
    pub fn as_signed(self) -> Signal<'m> {
        self.cast(Ty { signed: true, ..self.ty() })
    }

    /// The same bits, read as unsigned.
    pub fn as_unsigned(self) -> Signal<'m> {
        self.cast(Ty { signed: false, ..self.ty() })
    }

    /// The same value in signed lanes, one bit wider if they were unsigned.
    #[track_caller]
    pub fn to_signed(self) -> Signal<'m> {
        if self.ty().signed { self } else { self.resize(self.width() + 1).as_signed() }
    }
}

macro_rules! binary_operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<'m, T: Operand<'m>> ops::$name<T> for Signal<'m> {
            type Output = Signal<'m>;

            #[track_caller]
            fn $method(self, other: T) -> Signal<'m> {
                self.binary(BinaryOp::$op, other)
            }
        }
    )*};
}
binary_operators!(Add add Add, Sub sub Sub, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl<'m> ops::Not for Signal<'m> {
    type Output = Signal<'m>;

    fn not(self) -> Signal<'m> {
        let ty = self.ty();
        match self.as_constant() {
            Some(value) => self.builder().literal(ty, &[ty.value(!value as u64)]),
            None => self.builder().node(ty, Op::Not(self.id())),
        }
    }
}

impl<'m> ops::Shl<u32> for Signal<'m> {
    type Output = Signal<'m>;

    #[track_caller]
    fn shl(self, bits: u32) -> Signal<'m> {
        if bits == 0 { self } else { self.above(self.builder().constant(Ty::unsigned(bits), 0)) }
    }
}

impl<'m> ops::Shr<u32> for Signal<'m> {
    type Output = Signal<'m>;

    fn shr(self, bits: u32) -> Signal<'m> {
        if bits >= self.width() && !self.ty().signed {
            return self.builder().bit(false).tile(self.lanes());
        }
        let low = bits.min(self.width() - 1);
        self.field(low, self.ty().with_width(self.width() - low))
    }
}
