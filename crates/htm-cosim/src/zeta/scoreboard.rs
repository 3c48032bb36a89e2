//! Gives the core and the model the same orders, and compares all that the core shows.

use std::collections::VecDeque;
use std::fmt::Display;

use anyhow::{Context, Result, bail};
use htm_blocks::bus::register_map::{Field, Register};
use htm_blocks::zeta::packets::image_beats;
use htm_blocks::zeta::registers::*;
use htm_config::Config;
use htm_model::{Table, ZetaModel};

use super::driver::phase_word;
use super::{Answer, Driver};
use crate::{Core, Fault, Report, RunOptions};

/// What is wrong with a packet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// TLAST comes this many beats early, which must leave one.
    Short(usize),
    /// TLAST comes this many beats late.
    Long(usize),
    /// A training packet's first beat is these bytes, which are no class.
    Label(Vec<u8>),
}

/// A core, and what it should be like. Each method fails with the first
/// [`Mismatch`](crate::Mismatch) that it sees.
pub struct Scoreboard {
    /// The core. What is done through this, the model does not follow.
    pub driver: Driver,
    /// The model, which has taken every packet sent so far.
    pub model: ZetaModel,
    expected: Expected,
    pub(super) report: Report,
}

/// What the core shows beside its learned state, once it has dealt with all it was sent.
#[derive(Default)]
struct Expected {
    /// `None` is idle.
    phase: Option<(Phase, usize)>,
    /// Packets of this phase, and those of them that were well formed.
    samples: usize,
    patterns: usize,
    answers: VecDeque<(usize, Answer)>,
    events: u32,
    irq_enable: u32,
    good_packets: u32,
    bad_packets: u32,
}

impl Scoreboard {
    pub(super) fn new(core: &Core, options: &RunOptions) -> Result<Scoreboard> {
        let driver = Driver::new(core, options)?;
        let model = ZetaModel::new(&driver.config)?;
        Ok(Scoreboard { driver, model, expected: Expected::default(), report: Report::default() })
    }

    /// Resets the core at once, whatever is under way.
    pub fn reset(&mut self) -> Result<()> {
        self.model = ZetaModel::new(&self.driver.config)?;
        self.expected = Expected::default();
        self.driver.bus.reset()
    }

    /// Swaps the core for a fresh one with other power-up contents.
    pub fn power_up(&mut self, seed: u64) -> Result<()> {
        self.model = ZetaModel::new(&self.driver.config)?;
        self.expected = Expected::default();
        self.driver.bus.power_up(seed)
    }

    /// The phase that the next packet will meet.
    pub fn phase(&self) -> Phase {
        self.expected.phase.map_or(Phase::Idle, |(phase, _)| phase)
    }

    /// Asks for a phase, without waiting for it to start.
    pub fn request(&mut self, phase: Phase, epoch: usize) -> Result<()> {
        self.flush()?;
        self.driver.request(phase, epoch)?;
        match phase {
            Phase::Clear => self.model = ZetaModel::new(&self.driver.config)?,
            Phase::Group => drop(self.model.group()),
            _ => {}
        }
        let ends_idle = matches!(phase, Phase::Idle | Phase::Clear | Phase::Group);
        self.expected.phase = (!ends_idle).then_some((phase, epoch));
        (self.expected.samples, self.expected.patterns) = (0, 0);
        self.expected.events |= DONE.mask();
        Ok(())
    }

    /// Queues a packet of the kind that the phase takes; inference ignores `label`.
    pub fn send(&mut self, image: &[u8], label: usize, flaw: Option<&Flaw>) -> Result<()> {
        let packet = self.prepare(image, label, flaw)?;
        self.driver.bus.queue(&packet, true);
        Ok(())
    }

    /// Beats in a well-formed packet of this phase.
    pub fn packet_beats(&self) -> usize {
        image_beats(&self.driver.config) + usize::from(self.phase().learns())
    }

    /// Like [`Scoreboard::send`], but gives the packet's whole beats for the caller to queue.
    pub fn prepare(&mut self, image: &[u8], label: usize, flaw: Option<&Flaw>) -> Result<Vec<u8>> {
        self.flush()?;
        let beat = self.driver.bus.input_bytes();
        let mut packet = Vec::new();
        if self.phase().learns() {
            packet =
                if let Some(Flaw::Label(bytes)) = flaw { bytes.clone() } else { vec![label as u8] };
            packet.resize(beat, 0);
        }
        let beats = match flaw {
            Some(Flaw::Short(missing)) => self.packet_beats() - missing,
            Some(Flaw::Long(extra)) => self.packet_beats() + extra,
            _ => self.packet_beats(),
        };
        // Spare bytes must be ignored, so they get pixels too.
        packet.extend(image.iter().cycle().take(beats * beat - packet.len()));
        if self.expected.answers.is_empty() {
            self.driver.bus.place.sample = Some(self.expected.samples);
        }
        self.expect_packet(image, label, flaw)?;
        Ok(packet)
    }

    fn expect_packet(&mut self, image: &[u8], label: usize, flaw: Option<&Flaw>) -> Result<()> {
        let (model, expected) = (&mut self.model, &mut self.expected);
        let (phase, epoch) = expected.phase.unwrap_or((Phase::Idle, 0));
        let complaint = match (phase, flaw) {
            (Phase::Idle, _) => Some(UNEXPECTED_PACKET),
            (_, Some(Flaw::Short(_))) => Some(SHORT_PACKET),
            (_, Some(Flaw::Long(_))) => Some(LONG_PACKET),
            (_, Some(Flaw::Label(_))) => Some(BAD_LABEL),
            (_, None) => None,
        };
        if phase == Phase::Infer {
            let untrained = model.top_column_count() == 0;
            let answer = if complaint.is_some() {
                let beliefs = vec![0; model.config().classes];
                Answer { class: 0, beliefs, no_belief: true, malformed: true, untrained }
            } else {
                let htm_model::Classification { class, beliefs, no_belief, .. } =
                    model.classify(image)?;
                Answer { class, beliefs, no_belief, malformed: false, untrained }
            };
            expected.events |= UNTRAINED.put(untrained.into());
            expected.answers.push_back((expected.samples, answer));
        }
        expected.samples += 1;
        if let Some(event) = complaint {
            expected.events |= event.mask();
            expected.bad_packets += 1;
            return Ok(());
        }
        match phase {
            Phase::LearnColumns => model.learn_columns(image)?,
            Phase::LearnTam => drop(model.learn_tam(image)?),
            Phase::LearnTop => drop(model.learn_top(image, label, epoch, expected.patterns)?),
            _ => {}
        }
        expected.patterns += 1;
        expected.good_packets += 1;
        Ok(())
    }

    /// Runs until the core has taken every queued beat, checking results as they come.
    pub fn flush(&mut self) -> Result<()> {
        loop {
            self.driver.wait_for_room_or_answer()?;
            if !self.driver.bus.has_packet() {
                return Ok(());
            }
            self.check_answer()?;
        }
    }

    fn check_answer(&mut self) -> Result<()> {
        let rtl = self.driver.receive()?;
        let Some((sample, model)) = self.expected.answers.pop_front() else {
            return Err(self.unasked_output());
        };
        let bus = &mut self.driver.bus;
        bus.place.sample = Some(sample);
        model.compare(&rtl).map_err(|fault| bus.mismatch(fault))?;
        bus.place.sample = Some(self.expected.answers.front().map_or(sample, |(next, _)| *next));
        self.report.results += 1;
        Ok(())
    }

    fn unasked_output(&self) -> anyhow::Error {
        self.driver.bus.mismatch(Fault::Protocol("a result came that no image asked for".into()))
    }

    /// Runs until the core has nothing left to do, checking the results still due.
    pub fn settle(&mut self) -> Result<()> {
        self.flush()?;
        while !self.expected.answers.is_empty() {
            self.check_answer()?;
        }
        self.driver.wait_until_done()?;
        self.driver.bus.place.sample = None;
        if self.driver.bus.has_output() { Err(self.unasked_output()) } else { Ok(()) }
    }

    /// Settles, then writes EVENTS, IRQ_ENABLE or a counter.
    pub fn write(&mut self, register: Register, value: u32) -> Result<()> {
        self.settle()?;
        let all_events = EVENTS.fields.iter().fold(0, |all, event| all | event.mask());
        match register {
            EVENTS => self.expected.events &= !value,
            IRQ_ENABLE => self.expected.irq_enable = value & all_events,
            GOOD_PACKETS => self.expected.good_packets = 0,
            BAD_PACKETS => self.expected.bad_packets = 0,
            _ => bail!("the scoreboard does not follow writes to {}", register.name),
        }
        self.driver.bus.write(register, value)
    }

    /// Settles, then checks the interrupt line and every register that shows a value.
    pub fn check_registers(&mut self) -> Result<()> {
        self.settle()?;
        let (config, expected) = (&self.driver.config, &self.expected);
        let (columns, top_columns) =
            (self.model.tables()[0].values[0], self.model.top_column_count());
        let status = TRAINED.put((top_columns > 0).into())
            | COLUMNS_FULL.put((columns as usize == config.levels[0].columns.capacity).into())
            | TOP_FULL.put((top_columns == config.top.capacity).into());
        let registers = [
            (ID, Config::Zeta(config.clone()).id()),
            (PHASE, expected.phase.map_or(0, |(phase, epoch)| phase_word(phase, epoch))),
            (COLUMNS, columns as u32),
            (TOP_COLUMNS, top_columns as u32),
            (STATUS, status),
            (EVENTS, expected.events),
            (IRQ_ENABLE, expected.irq_enable),
            (GOOD_PACKETS, expected.good_packets),
            (BAD_PACKETS, expected.bad_packets),
        ];
        let irq = expected.events & expected.irq_enable != 0;
        for (register, expected) in registers {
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

    pub(super) fn require(&self, holds: bool, otherwise: impl Display) -> Result<()> {
        let broken = || self.driver.bus.mismatch(Fault::Protocol(otherwise.to_string()));
        holds.then_some(()).ok_or_else(broken)
    }

    fn compare(&self, name: impl FnOnce() -> String, expected: u32, rtl: u32) -> Result<()> {
        if expected == rtl {
            return Ok(());
        }
        Err(self.driver.bus.mismatch(Fault::Register { name: name(), expected, rtl }))
    }

    /// Goes idle and compares the whole learned state. Gives the tables as read from the core.
    pub fn check_state(&mut self) -> Result<Vec<Table>> {
        self.request(Phase::Idle, 0)?;
        self.settle()?;
        let tables = self.driver.bus.read_tables(&self.driver.layouts)?;
        let expected = self.model.tables();
        // Counts come first, so tables of different lengths never get this far.
        for table in &tables {
            let model = expected.iter().find(|model| model.name == table.name);
            let model = model.filter(|model| model.fields == table.fields);
            let model = model
                .with_context(|| format!("the model has no {} like the core's", table.name))?;
            let pairs = || model.values.iter().zip(&table.values);
            if let Some((at, (&model, &rtl))) = pairs().enumerate().find(|(_, (a, b))| a != b) {
                let (table, row, field) =
                    (table.name.clone(), at / table.fields, at % table.fields);
                return Err(self.driver.bus.mismatch(Fault::State {
                    table,
                    row,
                    field,
                    model,
                    rtl,
                }));
            }
            self.report.state_values += table.values.len();
        }
        Ok(tables)
    }

    /// Writes `tables` into the core, which should then behave as `model` does.
    pub fn load(&mut self, tables: &[Table], model: ZetaModel) -> Result<()> {
        self.request(Phase::Idle, 0)?;
        self.settle()?;
        self.driver.bus.place.phase = "load".to_owned();
        self.model = model;
        self.driver.load(tables)
    }
}

fn field_name(register: Register, field: Field) -> String {
    format!("{}.{}", register.name.to_uppercase(), field.name)
}
