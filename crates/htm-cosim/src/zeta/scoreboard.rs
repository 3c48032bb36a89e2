//! The scoreboard's orders to a zeta core, and what the model makes of them.

use anyhow::Result;
use htm_blocks::zeta::packets::image_beats;
use htm_blocks::zeta::registers::{PHASE_EPOCH, Phase, UNTRAINED};

use super::family::{phase_of, phase_word};
use super::{Answer, Flaw, Scoreboard};

impl Scoreboard {
    /// The phase that the next packet will meet.
    pub fn phase(&self) -> Phase {
        phase_of(self.expected.phase)
    }

    /// Asks for a phase, without waiting for it to start. A phase that trains a level takes
    /// that level as its `epoch`.
    pub fn request(&mut self, phase: Phase, epoch: usize) -> Result<()> {
        self.request_word(phase_word(phase, epoch))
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
        let beats = Flaw::beats(flaw, self.packet_beats());
        // Spare bytes must be ignored, so they get pixels too.
        packet.extend(image.iter().cycle().take(beats * beat - packet.len()));
        let answer = (self.phase() == Phase::Infer).then(|| self.answer(image, flaw));
        if self.takes(flaw) {
            self.learn(image, label)?;
        }
        self.expect(flaw, answer.transpose()?);
        Ok(packet)
    }

    fn answer(&mut self, image: &[u8], flaw: Option<&Flaw>) -> Result<Answer> {
        let untrained = self.model.top_column_count() == 0;
        self.expected.events |= UNTRAINED.put(untrained.into());
        if flaw.is_some() {
            let beliefs = vec![0; self.model.config().classes];
            return Ok(Answer { class: 0, beliefs, no_belief: true, malformed: true, untrained });
        }
        let htm_model::Classification { class, beliefs, no_belief, .. } =
            self.model.classify(image)?;
        Ok(Answer { class, beliefs, no_belief, malformed: false, untrained })
    }

    fn learn(&mut self, image: &[u8], label: usize) -> Result<()> {
        let epoch = PHASE_EPOCH.get(self.expected.phase) as usize;
        match self.phase() {
            Phase::LearnColumns => self.model.learn_columns(epoch, image),
            Phase::LearnTam => self.model.learn_tam(epoch, image).map(drop),
            Phase::LearnTop => {
                self.model.learn_top(image, label, epoch, self.expected.patterns).map(drop)
            }
            _ => Ok(()),
        }
    }
}
