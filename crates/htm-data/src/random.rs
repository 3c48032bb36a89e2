//! Seeded randomness that depends on the ChaCha8 key stream alone. Libraries change how they
//! shuffle and sample between releases, which would change what a seed means.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// Each use of a seed draws from its own stream.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Shuffle = 0,
    Holdout = 1,
    SdigitTrain = 2,
    SdigitTest = 3,
    Odours = 4,
    OdourTrain = 5,
    OdourTest = 6,
    Lorenz = 7,
}

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64, stream: Stream) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut rng = ChaCha8Rng::from_seed(key);
        rng.set_stream(stream as u64);
        Self(rng)
    }

    /// Uniform in -1..1.
    pub fn signed_unit(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 2_147_483_648.0 - 1.0
    }

    /// `0..len` in Fisher-Yates order.
    pub fn permutation(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..len).collect();
        for i in (1..len).rev() {
            let j = (u128::from(self.0.next_u64()) * (i as u128 + 1)) >> 64;
            order.swap(i, j as usize);
        }
        order
    }
}

/// `0..len` in the order that a shuffle by this seed gives.
pub fn shuffled_order(len: usize, seed: u64) -> Vec<usize> {
    Random::new(seed, Stream::Shuffle).permutation(len)
}
