//! The valid/ready handshake of a stream. Its payload ports share its name as their prefix.

use crate::{Builder, Signal, Ty};

/// One end of a stream. Drive the wire that this end owns: `ready` of an input, `valid` of an
/// output.
#[derive(Clone, Copy)]
pub struct Handshake<'m> {
    /// The source offers an item.
    pub valid: Signal<'m>,
    /// The sink can take one.
    pub ready: Signal<'m>,
    /// An item passes in this cycle.
    pub fire: Signal<'m>,
}

impl Builder {
    /// Ports `{name}_valid` in and `{name}_ready` out.
    pub fn stream_in(&self, name: &str) -> Handshake<'_> {
        let valid = self.input(&format!("{name}_valid"), Ty::BIT);
        Handshake::new(name, valid, self.output_wire(&format!("{name}_ready"), Ty::BIT))
    }

    /// Ports `{name}_valid` out and `{name}_ready` in.
    pub fn stream_out(&self, name: &str) -> Handshake<'_> {
        let valid = self.output_wire(&format!("{name}_valid"), Ty::BIT);
        Handshake::new(name, valid, self.input(&format!("{name}_ready"), Ty::BIT))
    }

    /// An output port that is declared now and given its value later, by [`Signal::drive`].
    #[track_caller]
    pub fn output_wire(&self, name: &str, ty: Ty) -> Signal<'_> {
        self.port(name, crate::Direction::Output, self.placeholder(ty))
    }
}

impl<'m> Handshake<'m> {
    /// The handshake of two signals.
    pub fn new(name: &str, valid: Signal<'m>, ready: Signal<'m>) -> Handshake<'m> {
        Handshake { valid, ready, fire: (valid & ready).named(&format!("{name}_fire")) }
    }
}
