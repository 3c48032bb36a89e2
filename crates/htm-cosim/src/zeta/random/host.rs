//! A host that trains and classifies, in and out of order, and gets its packets wrong.

use anyhow::Result;
use htm_blocks::zeta::registers::*;
use htm_config::ZetaConfig;
use htm_model::ZetaModel;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Draw;
use super::data::{self, Gallery};
use crate::axi::ALL_STROBES;
use crate::zeta::driver::phase_word;
use crate::zeta::{Flaw, Scoreboard};

/// More images than a core can hold at once, and time for a small core to take in all it can.
const BACKLOG_IMAGES: usize = 10;
const BACKLOG_CYCLES: u64 = 4096;

pub(super) struct Host<'a> {
    pub board: &'a mut Scoreboard,
    pub random: ChaCha8Rng,
    pub config: ZetaConfig,
    gallery: Gallery,
    /// One packet in this many is flawed, and as many are followed by some mischief.
    mischief_odds: u32,
}

/// One run's stimuli, which depend on `seed` and the core's config alone.
pub(crate) fn exercise(board: &mut Scoreboard, seed: u64) -> Result<()> {
    let (mut random, config) = (ChaCha8Rng::seed_from_u64(seed), board.driver.config.clone());
    let (gallery, mischief_odds) = (Gallery::new(&mut random, &config), random.pick(&[3, 6, 20]));
    let mut host = Host { board, random, config, gallery, mischief_odds };
    host.board.check_registers()?;
    host.wander(0..=2)?;
    host.train()?;
    host.run_phase(Phase::Infer)?;
    host.wander(6..=12)?;
    host.run_phase(Phase::Infer)?;
    host.check_all()?;
    host.fill_every_buffer()
}

impl Host<'_> {
    fn wander(&mut self, steps: std::ops::RangeInclusive<u32>) -> Result<()> {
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

    /// The usual order of phases. A core that cannot learn is given what the model learns.
    fn train(&mut self) -> Result<()> {
        if self.board.driver.learns {
            let level = [Phase::LearnColumns, Phase::LearnTam, Phase::Group];
            let epochs = vec![Phase::LearnTop; self.random.random_range(1..=3)];
            return level.into_iter().chain(epochs).try_for_each(|phase| self.run_phase(phase));
        }
        let (images, labels): (Vec<_>, Vec<_>) = (0..12).map(|_| self.example()).unzip();
        let mut model = ZetaModel::new(&self.config)?;
        model.train(&images, &labels, |_| {})?;
        self.board.load(&model.tables(), model)
    }

    fn example(&mut self) -> (Vec<u8>, usize) {
        self.gallery.draw(&mut self.random, &self.config)
    }

    fn any_phase(&mut self) -> Phase {
        let exists = |phase: &Phase| self.board.driver.learns || !phase.learns();
        let phases: Vec<_> = Phase::ALL.into_iter().filter(exists).collect();
        self.random.pick(&phases)
    }

    fn request(&mut self, phase: Phase) -> Result<()> {
        let last_epoch = if phase == Phase::LearnTop { self.config.top.epochs - 1 } else { 0 };
        self.board.request(phase, self.random.edgy(0..=last_epoch))
    }

    fn any_phase_of_packets(&mut self) -> Result<()> {
        let phase = self.any_phase();
        self.run_phase(phase)
    }

    /// Unless it is checked, the next phase is asked for while this one is still at work.
    fn run_phase(&mut self, phase: Phase) -> Result<()> {
        self.request(phase)?;
        self.send_packets()?;
        if self.random.one_in(2) { self.check_all() } else { Ok(()) }
    }

    fn send_packets(&mut self) -> Result<()> {
        let packets = match self.board.phase() {
            Phase::LearnColumns | Phase::LearnTam => 1..=4,
            Phase::LearnTop | Phase::Infer => 2..=14,
            _ => 0..=1,
        };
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
        let (image, label) = self.example();
        let flaw = self.random.one_in(self.mischief_odds).then(|| self.flaw());
        self.board.prepare(&image, label, flaw.as_ref())
    }

    fn flaw(&mut self) -> Flaw {
        let (beats, classes) = (self.board.packet_beats(), self.config.classes);
        let (labelled, beat) = (self.board.phase().learns(), self.config.bus.pixels_per_beat);
        match self.random.random_range(0..4) {
            0 if beats > 1 => Flaw::Short(self.random.edgy(1..=beats - 1)),
            1 if labelled && classes < 256 => {
                Flaw::Label(vec![self.random.edgy(classes as u8..=255)])
            }
            2 if labelled && beat > 1 => {
                let mut bytes = vec![0; beat];
                bytes[self.random.edgy(1..=beat - 1)] = 1 << self.random.random_range(0..8);
                Flaw::Label(bytes)
            }
            _ => Flaw::Long(self.random.pick(&[1, 2, beats, 2 * beats + 1])),
        }
    }

    /// Sends some beats of a packet, and gives the rest, which is empty only if it had one beat.
    fn begin_packet(&mut self) -> Result<Vec<u8>> {
        let (mut head, beat) = (self.packet()?, self.config.bus.pixels_per_beat);
        let rest = head.split_off(beat * self.random.edgy(1..=(head.len() / beat - 1).max(1)));
        self.board.driver.bus.queue(&head, rest.is_empty());
        self.board.flush()?;
        Ok(rest)
    }

    /// The packet belongs to the old phase, and the request waits for its end.
    fn request_in_mid_packet(&mut self) -> Result<()> {
        let (old, new) = (self.any_phase(), self.any_phase());
        self.request(old)?;
        let rest = self.begin_packet()?;
        if rest.is_empty() {
            return Ok(());
        }
        for (field, value) in [(IN_PACKET, 1), (BUSY, 1), (PENDING, 0)] {
            self.board.check_field(STATUS, field, value)?;
        }
        self.check_state_is_closed()?;
        self.request(new)?;
        let another = phase_word(self.any_phase(), 0);
        self.board.check_write_refused(PHASE.offset, another, ALL_STROBES)?;
        self.board.check_field(STATUS, PENDING, 1)?;
        self.board.driver.bus.queue(&rest, true);
        self.send_packets()?;
        self.check_all()
    }

    fn reset_in_mid_work(&mut self) -> Result<()> {
        let phase = self.any_phase();
        self.request(phase)?;
        if phase != Phase::Group {
            self.send_packets()?;
            self.begin_packet()?;
        }
        let bus = &mut self.board.driver.bus;
        (0..self.random.edgy(0..=60)).try_for_each(|_| bus.step())?;
        bus.start_read(STATUS.offset);
        bus.start_write(IRQ_ENABLE.offset, u32::MAX, ALL_STROBES);
        (0..self.random.random_range(0..8)).try_for_each(|_| bus.step())?;
        self.board.reset()?;
        self.check_all()?;
        self.train()
    }

    /// A buffer that writes out of turn does harm only when it is full, which random pauses of
    /// the sink seldom achieve.
    fn fill_every_buffer(&mut self) -> Result<()> {
        let model = data::state(&mut self.random, &self.config)?;
        self.board.load(&model.tables(), model)?;
        self.request(Phase::Infer)?;
        self.board.driver.bus.block_output(BACKLOG_CYCLES);
        for _ in 0..BACKLOG_IMAGES {
            let (image, label) = self.example();
            self.board.send(&image, label, None)?;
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

    fn load_any_state(&mut self) -> Result<()> {
        let model = data::state(&mut self.random, &self.config)?;
        self.board.load(&model.tables(), model)?;
        self.run_phase(Phase::Infer)?;
        self.any_phase_of_packets()?;
        self.check_all()
    }
}
