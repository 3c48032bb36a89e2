//! Writes all the lanes of a node to memory.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::memory::Address;
use super::operators::vector_type;
use super::wiring::common_period;
use super::{Emitter, REGISTER, Span};
use crate::graph::{Id, Op, Position};
use crate::tasks::{SMALL, is_long_join};

/// Where lanes go. The bytes after them are left as they are.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub start: Address,
    pub lanes: usize,
    pub container: usize,
}

impl Destination {
    /// The registers that hold `lanes` lanes from `first`.
    fn spans(self, first: Position, lanes: usize) -> impl Iterator<Item = Span> {
        let (container, capacity) = (self.container, REGISTER / self.container);
        let span =
            move |lane| Span { at: first.plus(lane), count: capacity.min(lanes - lane), container };
        (0..lanes).step_by(capacity).map(span)
    }
}

impl Emitter<'_> {
    pub(super) fn destination(&mut self, id: Id) -> Destination {
        let node = &self.graph[id];
        Destination { start: self.start(id), lanes: node.ty.lanes, container: node.container() }
    }

    /// Computes all lanes before it stores any. Gives a value that is 0 if nothing changed.
    pub(super) fn store_small(&mut self, id: Id, to: Destination) -> Value {
        let spans = to.spans(Position::default(), to.lanes);
        let registers: Vec<_> = spans.map(|span| (span, self.vector(id, span))).collect();
        let mut changes = None;
        for (span, value) in registers {
            let address = to.start.plus(span.at.lane * to.container);
            let old = self.load(vector_type(to.container), address);
            let new = if span.count < span.capacity() {
                self.first_lanes(value, span.count, old)
            } else {
                value
            };
            self.store(new, address);
            let change = self.cursor.ins().bxor(old, new);
            changes =
                Some(changes.map_or(change, |changes| self.cursor.ins().bor(changes, change)));
        }
        let changed = self.cursor.ins().vany_true(changes.expect("a node has lanes"));
        self.cursor.ins().uextend(I64, changed)
    }

    /// Stores lanes as they are computed. Tasks run first, and only those that are needed.
    pub(super) fn store_lanes(&mut self, id: Id, to: Destination) {
        let node = &self.graph[id];
        let is_inline = !self.is_stored(id);
        match (&node.op, &node.args[..]) {
            (Op::Mux, &[select, on_true, on_false])
                if is_inline && node.bytes() > SMALL && self.graph[select].is_scalar() =>
            {
                self.refresh([select]);
                let select = self.scalar(select);
                self.either(select, |this, taken| {
                    this.store_lanes(if taken { on_true } else { on_false }, to)
                });
            }
            (_, parts) if is_inline && is_long_join(self.graph, id) => {
                self.refresh([id]);
                let mut start = to.start;
                for &part in parts {
                    self.store_lanes(
                        part,
                        Destination { start, lanes: self.graph[part].ty.lanes, ..to },
                    );
                    start = start.plus(self.graph[part].bytes());
                }
            }
            _ => {
                self.refresh([id]);
                self.store_in_a_loop(id, to);
            }
        }
    }

    fn store_in_a_loop(&mut self, id: Id, to: Destination) {
        let inline = self.graph.cone([id], |id| !self.is_stored(id));
        // A turn that does little writes several registers, to pay for its branch.
        let least = if inline.len() <= 4 && self.graph[id].args.len() != 1 {
            4 * REGISTER
        } else {
            REGISTER
        };
        let step = common_period(self.period(id), least / to.container);
        let turns = Some(to.lanes / step).filter(|&turns| turns > 2).unwrap_or(0);
        if turns > 0 {
            self.repeat(turns, |this| {
                this.store_spans(id, to, Position { stride: step, lane: 0 }, step)
            });
        }
        self.store_spans(id, to, Position::default().plus(turns * step), to.lanes - turns * step);
    }

    fn store_spans(&mut self, id: Id, to: Destination, first: Position, lanes: usize) {
        for span in to.spans(first, lanes) {
            let mut value = self.vector(id, span);
            let address = self.advance(to.start, span.at, to.container);
            if span.count < span.capacity() {
                let old = self.load(vector_type(to.container), address);
                value = self.first_lanes(value, span.count, old);
            }
            self.store(value, address);
        }
    }
}
