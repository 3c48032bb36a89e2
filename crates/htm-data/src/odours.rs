//! Simulated odours: each is a fixed random set of receptors, smelled through noise.

use anyhow::{Result, ensure};

use crate::random::{Random, Stream};
use crate::{Dataset, PixelRange, limits};

/// Bit vectors, as images one row high whose pixels are 0 or 255.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odours {
    /// The bits of a vector.
    pub receptors: usize,
    /// How many odours there are.
    pub classes: usize,
    /// The share of the receptors that an odour excites.
    pub density: f64,
    /// Decides the odours and the noise.
    pub seed: u64,
}

impl Odours {
    /// Odours that each excite a fifth of the receptors.
    pub fn new(receptors: usize, classes: usize, seed: u64) -> Self {
        Self { receptors, classes, density: 0.2, seed }
    }

    /// Each odour `presentations` times, in turn. Exactly the share `noise` of each vector's bits
    /// is flipped.
    pub fn train(&self, presentations: usize, noise: f64) -> Result<Dataset> {
        self.smell(presentations, noise, Stream::OdourTrain)
    }

    /// The same odours, with noise that is independent of [`Self::train`]'s.
    pub fn test(&self, presentations: usize, noise: f64) -> Result<Dataset> {
        self.smell(presentations, noise, Stream::OdourTest)
    }

    fn smell(&self, presentations: usize, noise: f64, stream: Stream) -> Result<Dataset> {
        let Self { receptors, classes, density, seed } = *self;
        let are_shares = [noise, density].iter().all(|share| (0.0..=1.0).contains(share));
        ensure!(are_shares, "noise and density are shares from 0 to 1");
        ensure!(classes <= limits::MAX_CLASSES, "there are at most {} odours", limits::MAX_CLASSES);
        let count = classes.saturating_mul(presentations);
        limits::check_set_size(count, limits::image_pixels(receptors, 1)?)?;

        let flipped = |mut bits: Vec<u8>, share: f64, random: &mut Random| {
            let chosen =
                &random.permutation(receptors)[..(share * receptors as f64).round() as usize];
            chosen.iter().for_each(|&bit| bits[bit] ^= u8::MAX);
            bits
        };
        let mut random = Random::new(seed, Stream::Odours);
        let clean: Vec<_> =
            (0..classes).map(|_| flipped(vec![0; receptors], density, &mut random)).collect();
        let mut random = Random::new(seed, stream);
        let labels = || (0..count).map(|at| at % classes);
        let bits = labels().flat_map(|class| flipped(clean[class].clone(), noise, &mut random));
        let names = (0..classes).map(|class| class.to_string()).collect();
        let (bits, labels) = (bits.collect(), labels().map(|class| class as u16).collect());
        Dataset::new(receptors, 1, bits, Some(labels), names, PixelRange::BYTE)
    }
}
