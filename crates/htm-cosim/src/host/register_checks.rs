//! The scoreboard at the registers.

use std::fmt::Display;

use anyhow::{Result, bail};
use htm_blocks::bus::register_map::{Field, ID, Register};
use htm_blocks::zeta::registers::{BAD_PACKETS, GOOD_PACKETS};

use super::{Family, Scoreboard};
use crate::Fault;

impl<F: Family> Scoreboard<F> {
    /// Settles, then writes EVENTS, IRQ_ENABLE or a counter.
    pub fn write(&mut self, register: Register, value: u32) -> Result<()> {
        self.settle()?;
        let all_events = F::EVENTS.fields.iter().fold(0, |all, event| all | event.mask());
        match register {
            _ if register == F::EVENTS => self.expected.events &= !value,
            _ if register == F::IRQ_ENABLE => self.expected.irq_enable = value & all_events,
            GOOD_PACKETS => self.expected.good_packets = 0,
            BAD_PACKETS => self.expected.bad_packets = 0,
            _ => bail!("the scoreboard does not follow writes to {}", register.name),
        }
        self.driver.bus.write(register, value)
    }

    /// Settles, then checks the interrupt line and every register that shows a value.
    pub fn check_registers(&mut self) -> Result<()> {
        self.settle()?;
        let expected = &self.expected;
        let shared = [
            (ID, self.id),
            (F::PHASE, expected.phase),
            (F::EVENTS, expected.events),
            (F::IRQ_ENABLE, expected.irq_enable),
            (GOOD_PACKETS, expected.good_packets),
            (BAD_PACKETS, expected.bad_packets),
        ];
        let irq = expected.events & expected.irq_enable != 0;
        for (register, expected) in self.driver.config.shown(&self.model).into_iter().chain(shared)
        {
            self.check_register(register, expected)?;
        }
        self.compare(|| "irq".to_owned(), irq.into(), self.driver.bus.irq().into())
    }

    /// Checks a register now, without settling.
    pub fn check_register(&mut self, register: Register, expected: u32) -> Result<()> {
        let rtl = self.driver.bus.read(register)?;
        for &field in register.fields {
            self.compare(|| field_name(register, field), field.get(expected), field.get(rtl))?;
        }
        self.compare(|| register.name.to_uppercase(), expected, rtl)
    }

    /// Checks one field of a register now, without settling.
    pub fn check_field(&mut self, register: Register, field: Field, expected: u32) -> Result<()> {
        let rtl = self.driver.bus.read(register)?;
        self.compare(|| field_name(register, field), expected, field.get(rtl))
    }

    /// Checks that a read gets SLVERR.
    pub fn check_read_refused(&mut self, address: u32) -> Result<()> {
        let refused = self.driver.bus.try_read(address)?.is_none();
        self.require(refused, format_args!("a read of {address:#04x} got OKAY, not SLVERR"))
    }

    /// Checks that a write gets SLVERR.
    pub fn check_write_refused(&mut self, address: u32, value: u32, strobes: u8) -> Result<()> {
        self.driver.bus.start_write(address, value, strobes);
        let refused = !self.driver.bus.finish_write()?;
        let write = format!("a write of {value:#x} to {address:#04x} with strobes {strobes:04b}");
        self.require(refused, format_args!("{write} got OKAY, not SLVERR"))
    }

    pub(crate) fn require(&self, holds: bool, otherwise: impl Display) -> Result<()> {
        let broken = || self.driver.bus.mismatch(Fault::Protocol(otherwise.to_string()));
        holds.then_some(()).ok_or_else(broken)
    }

    fn compare(&self, name: impl FnOnce() -> String, expected: u32, rtl: u32) -> Result<()> {
        if expected == rtl {
            return Ok(());
        }
        Err(self.driver.bus.mismatch(Fault::Register { name: name(), expected, rtl }))
    }
}

fn field_name(register: Register, field: Field) -> String {
    format!("{}.{}", register.name.to_uppercase(), field.name)
}
