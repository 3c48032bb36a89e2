//! The registers of a register map: address decoding, events, counters and the interrupt.
//!
//! Ports: the bundle `access` of [`axi_lite`](super::axi_lite); `irq`; and for a register `r`:
//! read-only, an input `r` or `r_field`; events, a pulse `r_field`; a counter, a pulse `r`; a
//! command, `command_r_valid` out and `command_r_done`, `_error` and `_rdata` in.
//! Latency: 0 cycles, or as long as a command's owner takes; `irq` follows an event by 2.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::axi_lite::WORD;
use super::register_map::{ADDRESS_BITS, Access, Register};
use crate::parts::numbers::{any_of, saturating_increment};

/// The owner's end of a command register.
#[derive(Clone, Copy)]
pub(crate) struct Command<'m> {
    /// The host reads or writes it, until `done`.
    pub valid: Signal<'m>,
    pub done: Signal<'m>,
    pub error: Signal<'m>,
    pub rdata: Signal<'m>,
}

impl<'m> Command<'m> {
    /// Declares the ports. The three outputs are still to be driven.
    pub fn ports(m: &'m Builder, register: &Register) -> Command<'m> {
        Command {
            valid: m.input(&command_port(register, "valid"), Ty::BIT),
            done: m.output_wire(&command_port(register, "done"), Ty::BIT),
            error: m.output_wire(&command_port(register, "error"), Ty::BIT),
            rdata: m.output_wire(&command_port(register, "rdata"), WORD),
        }
    }

    /// Answers in the same cycle.
    pub fn answer(self, error: Signal<'m>, rdata: Signal<'m>) {
        self.done.drive(self.valid);
        self.error.drive(error);
        self.rdata.drive(rdata.resize(32));
    }
}

fn command_port(register: &Register, signal: &str) -> String {
    format!("command_{}_{signal}", register.name)
}

/// The inputs for a register's fields, joined. The fields of such a register leave no gaps.
fn field_inputs<'m>(m: &'m Builder, register: &Register) -> Signal<'m> {
    let inputs = register.fields.iter().map(|field| {
        m.input(&format!("{}_{}", register.name, field.name), Ty::unsigned(field.width))
    });
    inputs.reduce(|low, high| high.above(low)).unwrap_or_else(|| m.input(register.name, WORD))
}

/// Makes the block.
pub fn build(map: &[Register]) -> Result<Arc<Module>> {
    let m = Builder::new(
        "registers",
        "Decodes register accesses, and keeps events, counters and the interrupt.",
    );
    let valid = m.input("access_valid", Ty::BIT);
    let write = m.input("access_write", Ty::BIT);
    let address = m.input("access_address", Ty::unsigned(ADDRESS_BITS));
    let whole = m.input("access_whole", Ty::BIT);
    let wdata = m.input("access_wdata", WORD);

    let (mut allowed, mut waiting, mut rdata) = (Vec::new(), vec![m.bit(false)], Vec::new());
    let (mut events, mut enabled) = (m.bit(false), m.bit(false));
    for register in map {
        let name = register.name;
        let offset = m
            .constant(address.ty(), register.offset)
            .named(&format!("{}_ADDRESS", name.to_uppercase()));
        let selected = (address.is(offset) & whole).named(&format!("{name}_selected"));
        let written = (valid & selected & write).named(&format!("{name}_written"));
        let (value, accepts) = match register.access {
            Access::ReadOnly => (field_inputs(&m, register), !write),
            Access::Events => {
                let raised = field_inputs(&m, register).named("raised");
                events = m.register_reset(name, raised.ty(), 0);
                // An event in the cycle of its clearing is kept.
                events.set((events & !written.mux(wdata.resize(events.width()), 0)) | raised);
                (events, m.bit(true))
            }
            Access::InterruptMask => {
                enabled = m.register_reset(name, Ty::unsigned(register.fields.len() as u32), 0);
                m.when(written, || enabled.set(wdata.resize(enabled.width())));
                (enabled, m.bit(true))
            }
            Access::Counter => {
                let (step, count) = (m.input(name, Ty::BIT), m.register_reset(name, WORD, 0));
                m.when(written, || count.set(step.resize(32)))
                    .or_when(step, || count.set(saturating_increment(count)));
                (count, m.bit(true))
            }
            Access::Command => {
                m.output(&command_port(register, "valid"), valid & selected);
                waiting.push(selected & !m.input(&command_port(register, "done"), Ty::BIT));
                let error = m.input(&command_port(register, "error"), Ty::BIT);
                (m.input(&command_port(register, "rdata"), WORD), !error)
            }
        };
        allowed.push(selected & accepts);
        rdata.push((selected, value.resize(32)));
    }
    m.output("access_done", !any_of(&waiting));
    m.output("access_error", !any_of(&allowed));
    let chosen = (rdata.into_iter().rev())
        .fold(m.constant(WORD, 0), |other, (selected, value)| selected.mux(value, other));
    m.output("access_rdata", chosen);
    m.output("irq", (events & enabled).is_not(0).staged_reset("irq"))
        .doc("high while an enabled event is set");
    m.finish()
}
