//! A handle to a signal under construction: naming, driving and registering it.

use crate::{Builder, Op, SignalId, Statement, Ty};

/// A signal of the module that a [`Builder`] is making. `+ - & | ^ !` work lane by lane and keep
/// the width; `<<` and `>>` by a number change it so that no upper bit is lost or invented.
#[derive(Clone, Copy)]
pub struct Signal<'m> {
    builder: &'m Builder,
    id: SignalId,
    ty: Ty,
}

/// A signal, or an integer that becomes a constant of the type that its place asks for.
pub trait Operand<'m>: Copy {
    /// A signal as it is; an integer as one lane of `like`.
    #[track_caller]
    fn signal(self, builder: &'m Builder, like: Ty) -> Signal<'m>;

    /// The operand as exactly `ty`; a single lane is repeated.
    #[track_caller]
    fn fit(self, builder: &'m Builder, ty: Ty) -> Signal<'m> {
        let signal = self.signal(builder, ty);
        let signal = if signal.lanes() == 1 { signal.tile(ty.lanes) } else { signal };
        builder.require_type(signal, ty);
        signal
    }
}

impl<'m> Operand<'m> for Signal<'m> {
    fn signal(self, builder: &'m Builder, _like: Ty) -> Signal<'m> {
        builder.require_type(self, self.ty);
        self
    }
}

macro_rules! integer_operands {
    ($($integer:ty),*) => {$(
        impl<'m> Operand<'m> for $integer {
            fn signal(self, builder: &'m Builder, like: Ty) -> Signal<'m> {
                builder.literal(like.lanes(1), &[self as i128])
            }
        }
    )*};
}
integer_operands!(i32, u32, i64, u64, usize, i128);

impl<'m> Signal<'m> {
    pub(crate) fn new(builder: &'m Builder, id: SignalId, ty: Ty) -> Signal<'m> {
        Signal { builder, id, ty }
    }

    pub(crate) fn id(self) -> SignalId {
        self.id
    }

    pub(crate) fn is_from(self, builder: &Builder) -> bool {
        std::ptr::eq(self.builder, builder)
    }

    /// The module it belongs to.
    pub fn builder(self) -> &'m Builder {
        self.builder
    }

    /// Its type.
    pub fn ty(self) -> Ty {
        self.ty
    }

    /// Its number of lanes.
    pub fn lanes(self) -> usize {
        self.ty.lanes
    }

    /// The bits in one lane.
    pub fn width(self) -> u32 {
        self.ty.width
    }

    /// The value of all its lanes, if they are one and the same constant.
    pub fn as_constant(self) -> Option<i128> {
        match &self.builder.draft.borrow().module.nodes.get(self.id.0)?.op {
            Op::Const(bits) if bits.len() == 1 => Some(self.ty.value(bits[0])),
            _ => None,
        }
    }

    /// Gives it a name in the Verilog and the waveforms, unless it has one.
    pub fn named(self, name: &str) -> Signal<'m> {
        if self.builder.draft.borrow().module[self.id].name.is_none() {
            self.builder.name(self, name, "");
        }
        self
    }

    /// Adds a remark beside its declaration.
    pub fn doc(self, text: &str) -> Signal<'m> {
        self.builder.draft.borrow_mut().module.nodes[self.id.0].doc = Some(text.to_owned());
        self
    }

    /// Gives a [`Builder::wire`] its value, once.
    #[track_caller]
    pub fn drive(self, value: impl Operand<'m>) {
        let value = value.fit(self.builder, self.ty);
        let is_open = self.builder.draft.borrow_mut().undriven.remove(&self.id);
        self.builder.require(is_open, || "only a wire can be driven, and only once".to_owned());
        self.builder.draft.borrow_mut().module.nodes[self.id.0].op = Op::Cast(value.id);
    }

    /// Gives a register its next value, under the enclosing conditions. The last one wins.
    #[track_caller]
    pub fn set(self, value: impl Operand<'m>) {
        let value = value.fit(self.builder, self.ty);
        let is_register = matches!(self.builder.draft.borrow().module[self.id].op, Op::Register(_));
        self.builder.require(is_register, || "only a register can be set".to_owned());
        self.builder.push(Statement::Assign { register: self.id, value: value.id });
    }

    /// A register that holds this signal's value of the cycle before. Like the other pipeline
    /// registers here, it takes no notice of an enclosing [`Builder::when`].
    pub fn staged(self, name: &str) -> Signal<'m> {
        let register = self.builder.register(name, self.ty);
        self.builder.unconditionally(|| register.set(self));
        register
    }

    /// Like [`Signal::staged`], but 0 after reset: for valid bits and pulses.
    pub fn staged_reset(self, name: &str) -> Signal<'m> {
        let register = self.builder.register_reset(name, self.ty, 0);
        self.builder.unconditionally(|| register.set(self));
        register
    }

    /// A register that takes this signal's value in the cycles where `enable` is 1.
    #[track_caller]
    pub fn sampled(self, name: &str, enable: Signal<'m>) -> Signal<'m> {
        let register = self.builder.register(name, self.ty);
        self.builder.unconditionally(|| _ = self.builder.when(enable, || register.set(self)));
        register
    }

    /// This signal `cycles` cycles later.
    pub fn delayed(self, name: &str, cycles: usize) -> Signal<'m> {
        (1..=cycles).fold(self, |signal, stage| signal.staged(&format!("{name}_d{stage}")))
    }

    /// Like [`Signal::delayed`], but reset empties the line.
    pub fn delayed_reset(self, name: &str, cycles: usize) -> Signal<'m> {
        (1..=cycles).fold(self, |signal, stage| signal.staged_reset(&format!("{name}_d{stage}")))
    }
}
