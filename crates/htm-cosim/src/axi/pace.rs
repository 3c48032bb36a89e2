//! When the host pauses, and what it drives meanwhile.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// One channel's pauses. They come in spells: flat out, hesitant or slow.
pub(super) struct Pace {
    random: ChaCha8Rng,
    /// A spell may open with a pause of up to two to this power, enough to fill or empty a core.
    long_pause_bits: u32,
    beats_in_spell: u32,
    longest_gap: u32,
    pause: u32,
}

impl Pace {
    pub fn new(seed: u64, channel: u64, long_pause_bits: u32) -> Pace {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(channel);
        Pace { random, long_pause_bits, beats_in_spell: 0, longest_gap: 0, pause: 0 }
    }

    /// Draws the pause that follows a beat.
    pub fn beat(&mut self) {
        self.pause = self.random.random_range(0..=self.longest_gap);
        if self.beats_in_spell == 0 {
            self.beats_in_spell = self.random.random_range(1..=32);
            self.longest_gap = [0, 0, 1, 4][self.random.random_range(0..4)];
            if self.random.random_ratio(1, 3) {
                let bits = self.random.random_range(0..=self.long_pause_bits);
                self.pause = self.random.random_range(0..=1 << bits);
            }
        }
        self.beats_in_spell -= 1;
    }

    pub fn is_pausing(&self) -> bool {
        self.pause > 0
    }

    /// Lets a cycle of the pause go by.
    pub fn wait(&mut self) {
        self.pause -= 1;
    }

    /// Now and then, or if `now`, fills `words` with noise.
    pub fn junk(&mut self, now: bool, words: &mut [u64]) -> bool {
        let changes = now || self.random.random_ratio(1, 8);
        if changes {
            self.random.fill(words);
        }
        changes
    }
}
