//! The operators, and exactly what each computes.

use crate::SignalId;

/// What drives a signal. The result's type is the [`Node`](crate::Node)'s.
///
/// `Not`, `Binary`, `Mux`, `Extend`, `Bits` and `ConcatBits` work lane by lane. Each of their
/// operands has either the result's lanes or one lane, which then serves every lane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// An input port.
    Input,
    /// Bit patterns, masked to the width: one for each lane, or a single one for all.
    Const(Vec<u64>),
    /// The present value of `Module::registers[_]`.
    Register(usize),
    /// The word read from `Module::memories[_]`: every bank's row, bank 0 first.
    MemoryRead(usize),
    /// An output of `Module::instances[instance]`: every copy's lanes, copy 0 first.
    InstanceOutput {
        /// Index into `Module::instances`.
        instance: usize,
        /// Index into the child's `Module::ports`.
        port: usize,
    },
    /// The same packed bits. Signedness may differ, and so may the split into lanes.
    Cast(SignalId),
    /// Every bit inverted.
    Not(SignalId),
    /// See [`BinaryOp`].
    Binary(BinaryOp, SignalId, SignalId),
    /// `select ? on_true : on_false`, with a 1-bit select.
    Mux {
        /// One bit a lane.
        select: SignalId,
        /// The result where `select` is 1.
        on_true: SignalId,
        /// The result where `select` is 0.
        on_false: SignalId,
    },
    /// A strictly wider lane of the same value and signedness.
    Extend(SignalId),
    /// The result's width of bits from bit `low` up. The result may be signed or not.
    Bits {
        /// At least `low` plus the result's width wide.
        source: SignalId,
        /// The lowest bit taken.
        low: u32,
    },
    /// Lanes joined bitwise, the first operand most significant. The result may be signed or not.
    ConcatBits(Vec<SignalId>),
    /// The operands' lanes one after another, the first operand's at lane 0.
    ConcatLanes(Vec<SignalId>),
    /// Fixed wiring: the lane at position `(i, j, ..)` of `axes`, the last axis running fastest,
    /// is source lane `start + i * stride_i + j * stride_j + ..`. This covers slices, broadcasts
    /// (stride 0) and transposes.
    Shuffle {
        /// The lanes to pick from.
        source: SignalId,
        /// The source lane of result lane 0.
        start: usize,
        /// Outermost first; each has a count above 1, so a single lane has none.
        axes: Vec<Axis>,
    },
    /// A sliding run of lanes: lane `i` is source lane `index * stride + i`. If the run does not
    /// lie wholly inside the source, the whole result is 0.
    Select {
        /// The lanes to pick from.
        source: SignalId,
        /// One unsigned lane.
        index: SignalId,
        /// Lanes between one run and the next; at least 1.
        stride: usize,
    },
    /// Lane `i` is entry `index[i]` of a table of `size` lanes, or 0 from `size` up. `table` is
    /// one table for all lanes, or a table for each lane, one after another.
    Lookup {
        /// `size` lanes, or `size` times the lanes of `index`.
        table: SignalId,
        /// Unsigned, with the result's lanes.
        index: SignalId,
        /// Entries in one table.
        size: usize,
    },
    /// Lane `i` combines source lanes `i * group..(i + 1) * group`; the last group may be short.
    Reduce {
        /// How lanes combine.
        op: ReduceOp,
        /// The lanes to combine.
        source: SignalId,
        /// From 2 to the source's lanes.
        group: usize,
    },
}

/// One dimension of an [`Op::Shuffle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// Steps along this axis.
    pub count: usize,
    /// Source lanes a step.
    pub stride: usize,
}

/// Operands have the same width and signedness, and so has the result, unless noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Wrapping sum.
    Add,
    /// Wrapping difference.
    Sub,
    /// Exact product. The widths may differ, and the result's is their sum.
    Mul,
    /// Exact `|a - b|`. The result is unsigned.
    AbsDiff,
    /// The smaller.
    Min,
    /// The larger.
    Max,
    /// `a == b`, one bit.
    Eq,
    /// `a != b`, one bit.
    Ne,
    /// `a < b`, one bit.
    Lt,
    /// `a <= b`, one bit.
    Le,
    /// `a << b`, for an unsigned `b` of any width and value.
    Shl,
    /// `a >> b`, arithmetic if `a` is signed, for an unsigned `b` of any width and value.
    Shr,
}

/// The result has the source's width and signedness, unless noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReduceOp {
    /// Exact sum; the result is `ceil(log2(group))` bits wider.
    Sum,
    /// The smallest.
    Min,
    /// The largest.
    Max,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
}

impl Op {
    /// The signals that this operator reads. Registers, memories and instances list their own.
    pub fn operands(&self) -> Vec<SignalId> {
        let mut copy = match self {
            Op::Const(_) => return Vec::new(),
            other => other.clone(),
        };
        copy.operands_mut().into_iter().map(|id| *id).collect()
    }

    pub(crate) fn operands_mut(&mut self) -> Vec<&mut SignalId> {
        match self {
            Op::Input
            | Op::Const(_)
            | Op::Register(_)
            | Op::MemoryRead(_)
            | Op::InstanceOutput { .. } => Vec::new(),
            Op::Cast(source)
            | Op::Not(source)
            | Op::Extend(source)
            | Op::Bits { source, .. }
            | Op::Shuffle { source, .. }
            | Op::Reduce { source, .. } => vec![source],
            Op::Binary(_, a, b) => vec![a, b],
            Op::Mux { select, on_true, on_false } => vec![select, on_true, on_false],
            Op::ConcatBits(parts) | Op::ConcatLanes(parts) => parts.iter_mut().collect(),
            Op::Select { source, index, .. } => vec![source, index],
            Op::Lookup { table, index, .. } => vec![table, index],
        }
    }
}
