//! The scoreboard's orders to a cla core, and what the model makes of them.

use anyhow::Result;
use htm_blocks::cla::packets::StepLayout;
use htm_blocks::cla::registers::{ALARM, Phase};
use htm_blocks::cla::{Sizes, timing::StepCycles};
use htm_model::cla::Input;
use htm_packets::{ignored_bits, step_packet};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Flaw, RUN, Scoreboard};

impl Scoreboard {
    /// Asks for a phase, without waiting for it to start.
    pub fn request(&mut self, phase: Phase) -> Result<()> {
        self.request_word(phase as u32)
    }

    /// Queues a step.
    pub fn send(&mut self, input: &Input, flaw: Option<&Flaw>) -> Result<()> {
        let packet = self.prepare(input, flaw, self.driver.bus.cycle())?;
        self.driver.bus.queue(&packet, true);
        Ok(())
    }

    /// Takes a step alone, which must keep the bounds that `estimate` gives.
    pub fn time(&mut self, input: &Input) -> Result<()> {
        let StepCycles { least, most, .. } = StepCycles::new(&Sizes::new(&self.driver.config));
        self.settle()?;
        self.send(input, None)?;
        let bus = &mut self.driver.bus;
        let (start, watchdog) = (bus.cycle(), bus.watchdog());
        bus.wait("an output packet", |bus| bus.has_packet().then_some(()))?;
        let (all, own) = (bus.cycle() - start, bus.waited(watchdog));
        self.require(
            all >= least,
            format_args!("a step took {all} cycles, under the least, {least}"),
        )?;
        self.require(own <= most, format_args!("a step took {own} cycles, over the most, {most}"))
    }

    /// Beats in a well-formed step.
    pub fn packet_beats(&self) -> usize {
        StepLayout::new(&self.driver.config).beats
    }

    /// Like [`Scoreboard::send`], but gives the packet's whole beats for the caller to queue.
    /// `junk` decides the bits that the core must ignore.
    pub fn prepare(&mut self, input: &Input, flaw: Option<&Flaw>, junk: u64) -> Result<Vec<u8>> {
        self.flush()?;
        let (config, mut junk) = (&self.driver.config, ChaCha8Rng::seed_from_u64(junk));
        let mut packet = step_packet(config, input)?;
        for (byte, ignored) in packet.iter_mut().zip(ignored_bits(config, input)) {
            *byte |= ignored & junk.random::<u8>();
        }
        let bytes = Flaw::beats(flaw, self.packet_beats()) * self.driver.bus.input_bytes();
        let packet = packet.into_iter().cycle().take(bytes).collect();

        let output = self.takes(flaw).then(|| self.model.step(input).cloned()).transpose()?;
        self.expected.events |= ALARM.put(output.as_ref().is_some_and(|it| it.alarm).into());
        self.expect(flaw, (self.expected.phase == RUN).then_some(output));
        Ok(packet)
    }
}
