//! A lane-typed hardware description whose sizes are set at run time.
//!
//! A signal is `lanes x width` bits, and an operation on all its lanes is one node. There is one
//! implicit clock and one implicit synchronous reset. A [`Builder`] makes a [`Module`]; width
//! mismatches, undriven signals and combinational loops are errors of [`Builder::finish`].
//!
//! ```
//! use netlist::{Builder, Ty};
//!
//! let m = Builder::new("total", "Adds up four bytes a cycle.");
//! let valid = m.input("valid", Ty::BIT);
//! let bytes = m.input("bytes", Ty::unsigned(8).lanes(4));
//! let total = m.register_reset("total", Ty::unsigned(16), 0);
//! m.when(valid, || total.set(total + bytes.sum().resize(16)));
//! m.output("total", total);
//! let module = m.finish()?;
//! assert_eq!(module.ports.len(), 3);
//! # anyhow::Ok(())
//! ```

mod arithmetic;
mod builder;
mod control;
mod design;
mod instance;
mod lanes;
mod loops;
mod memory;
mod module;
mod next_state;
mod op;
mod prune;
mod signal;
mod stream;
mod ty;

pub use builder::Builder;
pub use control::{Fsm, State, When};
pub use design::{CLOCK, Design, RESET};
pub use instance::Child;
pub use memory::{MemoryShape, WritePort};
pub use module::{
    Cover, Direction, Instance, Memory, MemoryRead, MemoryRole, Module, Node, Port, Register,
    SignalId, StateMachine, Statement,
};
pub use op::{Axis, BinaryOp, Op, ReduceOp};
pub use signal::{Operand, Signal};
pub use stream::Handshake;
pub use ty::{Ty, bits_for, index_bits};
