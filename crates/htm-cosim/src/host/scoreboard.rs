//! Gives the core and the model the same orders, and compares all that the core shows.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use htm_blocks::bus::register_map::Field;
use htm_blocks::zeta::registers::{BAD_LABEL, DONE, LONG_PACKET, SHORT_PACKET, UNEXPECTED_PACKET};
use htm_model::Table;

use super::{CLEAR, Driver, Family, IDLE};
use crate::replay::with_replay;
use crate::{Core, Fault, Report, RunOptions};

/// Runs `script` on a fresh copy of `core`. If it meets a mismatch and `options` names a waveform,
/// it is run a second time, and must then do the same.
pub fn check<F: Family>(
    core: &Core,
    options: &RunOptions,
    mut script: impl FnMut(&mut Scoreboard<F>) -> Result<()>,
) -> Result<Report> {
    with_replay(core, options, |core, options| {
        let mut board = Scoreboard::new(core, options)?;
        let mismatch = script(&mut board).err().map(anyhow::Error::downcast).transpose()?;
        let cycles = board.driver.bus.cycle();
        Ok(Report { cycles, mismatch, coverage: board.driver.finish()?, ..board.report })
    })
}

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

impl Flaw {
    /// The beats that are sent of a packet that should have `beats`.
    pub(crate) fn beats(flaw: Option<&Flaw>, beats: usize) -> usize {
        match flaw {
            Some(Flaw::Short(missing)) => beats - missing,
            Some(Flaw::Long(extra)) => beats + extra,
            _ => beats,
        }
    }

    fn event(&self) -> Field {
        match self {
            Flaw::Short(_) => SHORT_PACKET,
            Flaw::Long(_) => LONG_PACKET,
            Flaw::Label(_) => BAD_LABEL,
        }
    }
}

/// A core, and what it should be like. Each method fails with the first
/// [`Mismatch`](crate::Mismatch) that it sees.
pub struct Scoreboard<F: Family> {
    /// The core. What is done through this, the model does not follow.
    pub driver: Driver<F>,
    /// The model, which has taken every packet sent so far.
    pub model: F::Model,
    pub(crate) expected: Expected,
    /// The results still due, each with its sample's number.
    answers: VecDeque<(usize, F::Answer)>,
    pub(super) id: u32,
    report: Report,
}

/// What the core shows beside its learned state, once it has dealt with all it was sent.
#[derive(Default)]
pub(crate) struct Expected {
    /// The word in PHASE.
    pub phase: u32,
    /// Packets of this phase, and those of them that were well formed.
    pub samples: usize,
    pub patterns: usize,
    pub events: u32,
    pub irq_enable: u32,
    pub good_packets: u32,
    pub bad_packets: u32,
}

impl<F: Family> Scoreboard<F> {
    fn new(core: &Core, options: &RunOptions) -> Result<Self> {
        let driver = Driver::<F>::new(core, options)?;
        Ok(Scoreboard {
            model: driver.config.model()?,
            driver,
            expected: Expected::default(),
            answers: VecDeque::new(),
            id: core.config().id(),
            report: Report::default(),
        })
    }

    /// Resets the core at once, whatever is under way.
    pub fn reset(&mut self) -> Result<()> {
        self.forget()?;
        self.driver.bus.reset()
    }

    /// Swaps the core for a fresh one with other power-up contents.
    pub fn power_up(&mut self, seed: u64) -> Result<()> {
        self.forget()?;
        self.driver.bus.power_up(seed)
    }

    fn forget(&mut self) -> Result<()> {
        self.model = self.driver.config.model()?;
        self.expected = Expected::default();
        self.answers.clear();
        Ok(())
    }

    /// Writes `word` to PHASE, without waiting for that phase to start.
    pub(crate) fn request_word(&mut self, word: u32) -> Result<()> {
        self.flush()?;
        self.driver.request(word)?;
        if word == CLEAR {
            self.model = self.driver.config.model()?;
        }
        let ends_idle = word == CLEAR || F::carry_out(&mut self.model, word);
        self.expected.phase = if ends_idle { IDLE } else { word };
        (self.expected.samples, self.expected.patterns) = (0, 0);
        self.expected.events |= DONE.mask();
        Ok(())
    }

    /// Whether the model is to take the next packet, which has this flaw.
    pub(crate) fn takes(&self, flaw: Option<&Flaw>) -> bool {
        self.expected.phase != IDLE && flaw.is_none()
    }

    /// Counts a packet that is about to be queued, and notes the result due for it.
    pub(crate) fn expect(&mut self, flaw: Option<&Flaw>, answer: Option<F::Answer>) {
        let expected = &mut self.expected;
        if self.answers.is_empty() {
            self.driver.bus.place.sample = Some(expected.samples);
        }
        self.answers.extend(answer.map(|answer| (expected.samples, answer)));
        expected.samples += 1;
        let unexpected = (expected.phase == IDLE).then_some(UNEXPECTED_PACKET);
        if let Some(event) = unexpected.or(flaw.map(Flaw::event)) {
            expected.events |= event.mask();
            expected.bad_packets += 1;
        } else {
            expected.patterns += 1;
            expected.good_packets += 1;
        }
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
        let Some((sample, model)) = self.answers.pop_front() else {
            return Err(self.unasked_output());
        };
        let bus = &mut self.driver.bus;
        bus.place.sample = Some(sample);
        F::compare(&model, &rtl).map_err(|fault| bus.mismatch(fault))?;
        bus.place.sample = Some(self.answers.front().map_or(sample, |(next, _)| *next));
        self.report.results += 1;
        Ok(())
    }

    fn unasked_output(&self) -> anyhow::Error {
        self.driver.bus.mismatch(Fault::Protocol("a result came that no input asked for".into()))
    }

    /// Runs until the core has nothing left to do, checking the results still due.
    pub fn settle(&mut self) -> Result<()> {
        self.flush()?;
        while !self.answers.is_empty() {
            self.check_answer()?;
        }
        self.driver.wait_until_done()?;
        self.driver.bus.place.sample = None;
        if self.driver.bus.has_output() { Err(self.unasked_output()) } else { Ok(()) }
    }

    /// Goes idle and compares the whole learned state. Gives the tables as read from the core.
    pub fn check_state(&mut self) -> Result<Vec<Table>> {
        self.request_word(IDLE)?;
        self.settle()?;
        let tables = self.driver.bus.read_tables(&self.driver.layouts)?;
        let expected = F::tables(&self.model);
        let shape = |table: &Table| (table.fields, table.values.len());
        // Counts come first, so a wrong count is a mismatch before it makes a wrong length.
        for table in &tables {
            let model = expected.iter().find(|model| model.name == table.name);
            let model = model.filter(|model| shape(model) == shape(table));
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
    pub fn load(&mut self, tables: &[Table], model: F::Model) -> Result<()> {
        self.request_word(IDLE)?;
        self.settle()?;
        self.driver.bus.place.phase = "load".to_owned();
        self.model = model;
        self.driver.load(tables)
    }
}
