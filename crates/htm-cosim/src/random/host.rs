//! A host that changes phase at any time, resets the core, moves its state, and gets packets wrong.

use std::ops::RangeInclusive;

use anyhow::Result;
use htm_blocks::bus::state_table::StateTable;
use htm_blocks::zeta::registers::{BUSY, IN_PACKET, PENDING};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Draw;
use crate::axi::ALL_STROBES;
use crate::host::{Family, Flaw, Scoreboard};
use crate::{Core, Report, RunOptions};

/// The phase in which a core of any family answers each packet.
const ANSWER: u32 = 1;
/// More packets than a core can hold at once, and time for a small core to take in all it can.
const BACKLOG_PACKETS: usize = 10;
const BACKLOG_CYCLES: u64 = 4096;

/// What a random host does differently for each family.
pub(crate) trait Conduct: Family {
    /// What the packets are drawn from.
    type Source;

    fn source(&self, random: &mut impl Rng) -> Self::Source;

    /// A model with any legal numbers in its tables.
    fn any_state(&self, random: &mut impl Rng) -> Result<Self::Model>;

    /// A row that is legal in place of any other, if the table has such rows.
    fn any_row(&self, random: &mut impl Rng, layout: &StateTable) -> Option<Vec<i32>>;

    /// A word that PHASE accepts.
    fn any_phase(host: &mut Host<Self>) -> u32;

    /// A word that it refuses.
    fn bad_phase(host: &mut Host<Self>) -> u32;

    /// How many packets to send in the present phase.
    fn packets(host: &Host<Self>) -> RangeInclusive<usize>;

    /// The beats of a packet that the scoreboard now expects.
    fn packet(host: &mut Host<Self>, flawed: bool) -> Result<Vec<u8>>;

    /// Makes a fresh core learn something.
    fn train(host: &mut Host<Self>) -> Result<()>;

    /// Checks what a core shows just after its first reset.
    fn check_fresh(_host: &mut Host<Self>) -> Result<()> {
        Ok(())
    }

    /// Holds a core in any state to the cycles that its family declares.
    fn check_timing(_host: &mut Host<Self>) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Host<'a, F: Conduct> {
    pub board: &'a mut Scoreboard<F>,
    pub random: ChaCha8Rng,
    pub config: F,
    pub source: F::Source,
    /// One packet in this many is flawed, and as many are followed by some mischief.
    mischief_odds: u32,
}

/// Checks `core` under stimuli that depend on the options' seed and its config alone.
pub(crate) fn exercise<F: Conduct>(core: &Core, options: &RunOptions) -> Result<Report> {
    crate::host::check(core, options, |board: &mut Scoreboard<F>| {
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        let config = board.driver.config.clone();
        let (source, mischief_odds) = (config.source(&mut random), random.pick(&[3, 6, 20]));
        let mut host = Host { board, random, config, source, mischief_odds };
        F::check_fresh(&mut host)?;
        host.board.check_registers()?;
        host.wander(0..=2)?;
        F::train(&mut host)?;
        host.run_phase(ANSWER)?;
        host.wander(6..=12)?;
        host.run_phase(ANSWER)?;
        host.check_all()?;
        host.fill_every_buffer()
    })
}

impl<F: Conduct> Host<'_, F> {
    fn wander(&mut self, steps: RangeInclusive<u32>) -> Result<()> {
        for _ in 0..self.random.random_range(steps) {
            match self.random.random_range(0..12) {
                0 => self.move_to_a_fresh_core()?,
                1 | 2 => self.load_any_state()?,
                3 => self.reset_in_mid_work()?,
                4 | 5 => self.request_in_mid_packet()?,
                6 | 7 => self.probe_state_port()?,
                _ => self.any_phase_of_packets()?,
            }
        }
        Ok(())
    }

    fn check_all(&mut self) -> Result<()> {
        self.board.check_registers()?;
        self.board.check_state().map(drop)
    }

    fn any_phase_of_packets(&mut self) -> Result<()> {
        let phase = F::any_phase(self);
        self.run_phase(phase)
    }

    /// Unless it is checked, the next phase is asked for while this one is still at work.
    pub fn run_phase(&mut self, phase: u32) -> Result<()> {
        self.board.request_word(phase)?;
        self.send_packets()?;
        if self.random.one_in(2) { self.check_all() } else { Ok(()) }
    }

    fn send_packets(&mut self) -> Result<()> {
        let packets = F::packets(self);
        for _ in 0..self.random.random_range(packets) {
            let packet = self.packet()?;
            self.board.driver.bus.queue(&packet, true);
            if self.random.one_in(self.mischief_odds) {
                self.abuse_registers()?;
            }
        }
        Ok(())
    }

    fn packet(&mut self) -> Result<Vec<u8>> {
        let flawed = self.random.one_in(self.mischief_odds);
        F::packet(self, flawed)
    }

    /// TLAST at the wrong place in a packet of `beats`.
    pub fn wrong_length(&mut self, beats: usize) -> Flaw {
        match beats > 1 && self.random.random() {
            true => Flaw::Short(self.random.edgy(1..=beats - 1)),
            false => Flaw::Long(self.random.pick(&[1, 2, beats, 2 * beats + 1])),
        }
    }

    /// Sends some beats of a packet, and gives the rest, which is empty only if it had one beat.
    fn begin_packet(&mut self) -> Result<Vec<u8>> {
        let (mut head, beat) = (self.packet()?, self.board.driver.bus.input_bytes());
        let rest = head.split_off(beat * self.random.edgy(1..=(head.len() / beat - 1).max(1)));
        self.board.driver.bus.queue(&head, rest.is_empty());
        self.board.flush()?;
        Ok(rest)
    }

    /// The packet belongs to the old phase, and the request waits for its end.
    fn request_in_mid_packet(&mut self) -> Result<()> {
        let (old, new) = (F::any_phase(self), F::any_phase(self));
        self.board.request_word(old)?;
        let rest = self.begin_packet()?;
        if rest.is_empty() {
            return Ok(());
        }
        for (field, value) in [(IN_PACKET, 1), (BUSY, 1), (PENDING, 0)] {
            self.board.check_field(F::STATUS, field, value)?;
        }
        self.check_state_is_closed()?;
        self.board.request_word(new)?;
        let another = F::any_phase(self);
        self.board.check_write_refused(F::PHASE.offset, another, ALL_STROBES)?;
        self.board.check_field(F::STATUS, PENDING, 1)?;
        self.board.driver.bus.queue(&rest, true);
        self.send_packets()?;
        self.check_all()
    }

    fn reset_in_mid_work(&mut self) -> Result<()> {
        let phase = F::any_phase(self);
        self.board.request_word(phase)?;
        // A phase that ends by itself is still at work.
        if self.board.expected.phase == phase || self.random.one_in(4) {
            self.send_packets()?;
            self.begin_packet()?;
        }
        let bus = &mut self.board.driver.bus;
        (0..self.random.edgy(0..=60)).try_for_each(|_| bus.step())?;
        bus.start_read(F::STATUS.offset);
        bus.start_write(F::IRQ_ENABLE.offset, u32::MAX, ALL_STROBES);
        (0..self.random.random_range(0..8)).try_for_each(|_| bus.step())?;
        self.board.reset()?;
        self.check_all()?;
        F::train(self)
    }

    /// A buffer that writes out of turn does harm only when it is full, which random pauses of
    /// the sink seldom achieve.
    fn fill_every_buffer(&mut self) -> Result<()> {
        self.write_any_state()?;
        self.board.request_word(ANSWER)?;
        self.board.driver.bus.block_output(BACKLOG_CYCLES);
        for _ in 0..BACKLOG_PACKETS {
            let packet = F::packet(self, false)?;
            self.board.driver.bus.queue(&packet, true);
        }
        self.board.check_registers()
    }

    /// What is read out of one core must let another carry on.
    fn move_to_a_fresh_core(&mut self) -> Result<()> {
        let (tables, model) = (self.board.check_state()?, self.board.model.clone());
        self.board.power_up(self.random.random())?;
        self.board.load(&tables, model)?;
        self.any_phase_of_packets()
    }

    fn write_any_state(&mut self) -> Result<()> {
        let model = self.config.any_state(&mut self.random)?;
        self.board.load(&F::tables(&model), model)
    }

    fn load_any_state(&mut self) -> Result<()> {
        self.write_any_state()?;
        F::check_timing(self)?;
        self.run_phase(ANSWER)?;
        self.any_phase_of_packets()?;
        self.check_all()
    }
}
