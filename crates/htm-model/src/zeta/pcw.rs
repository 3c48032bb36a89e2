//! The PCW weights, one for each top column and class: scoring and refinement.

use fearless_simd::dispatch;
use htm_config::{Top, TopKind};

/// The most products of an activation and a 12-bit weight whose sum fits 32 bits.
const PRODUCTS_PER_SUM: usize = 4096;

/// The weights.
#[derive(Clone, Debug)]
pub struct Pcw {
    config: Top,
    by_class: Vec<Vec<i16>>,
}

impl Pcw {
    /// Weights for no columns.
    pub fn new(config: &Top, classes: usize) -> Self {
        Self { config: config.clone(), by_class: vec![Vec::new(); classes] }
    }

    /// The columns that have weights.
    pub fn count(&self) -> usize {
        self.by_class[0].len()
    }

    /// Appends a column, given its weight for each class.
    pub fn push(&mut self, weights: impl IntoIterator<Item = i16>) {
        self.by_class.iter_mut().zip(weights).for_each(|(class, weight)| class.push(weight));
    }

    /// Appends a new column that votes for `label` alone.
    pub fn push_first(&mut self, label: usize) {
        let first = self.config.first_weight as i16;
        self.push((0..self.by_class.len()).map(|class| if class == label { first } else { 0 }));
    }

    /// One column's weight for each class.
    pub fn column(&self, column: usize) -> impl Iterator<Item = i16> {
        self.by_class.iter().map(move |class| class[column])
    }

    /// For each class, the sum over the columns of activation times weight.
    pub fn scores(&self, activations: &[u8]) -> Vec<i64> {
        let mut scores = vec![0; self.by_class.len()];
        dispatch!(fearless_simd::Level::new(), _simd => {
            for (score, weights) in scores.iter_mut().zip(&self.by_class) {
                let parts = weights.chunks(PRODUCTS_PER_SUM);
                for (weights, activations) in parts.zip(activations.chunks(PRODUCTS_PER_SUM)) {
                    *score += i64::from(dot(weights, activations));
                }
            }
        });
        scores
    }

    /// Moves the weights of each class whose score is not right by more than the update margin.
    /// Returns whether there was such a class.
    pub fn refine(
        &mut self,
        activations: &[u8],
        scores: &[i64],
        label: usize,
        epoch: usize,
    ) -> bool {
        let (up, down) = self.step_shifts(epoch);
        let limit = self.config.max_weight() as i16;
        let mut refined = false;
        for (class, (weights, &score)) in self.by_class.iter_mut().zip(scores).enumerate() {
            let sign: i16 = if class == label { 1 } else { -1 };
            if i64::from(sign) * score <= i64::from(self.config.update_margin) {
                refined = true;
                for (weight, &activation) in weights.iter_mut().zip(activations) {
                    let step = sign.wrapping_mul(i16::from(activation) << up >> down);
                    *weight = weight.saturating_add(step).clamp(-limit, limit);
                }
            }
        }
        refined
    }

    /// Whether `label` leads every other class by no more than the insert margin.
    pub fn wants_column(&self, scores: &[i64], label: usize) -> bool {
        let margin = i64::from(self.config.insert_margin);
        let mut classes = scores.iter().enumerate();
        classes.any(|(class, &rival)| class != label && scores[label] - rival <= margin)
    }

    /// How far an activation is shifted left, and then right, to make a weight's step.
    fn step_shifts(&self, epoch: usize) -> (usize, usize) {
        let Top { kind, rate_shift, epochs_per_shift, step_halvings, epochs, .. } = self.config;
        if kind == TopKind::Linear {
            let halvings = step_halvings as usize;
            return (halvings - epoch.min(epochs - 1) * (halvings + 1) / epochs, 0);
        }
        (0, (epoch / epochs_per_shift).saturating_add(rate_shift as usize).min(8))
    }
}

/// Nothing wraps; overflow checks would only keep the loop from being vectorised.
#[inline(always)]
fn dot(weights: &[i16], activations: &[u8]) -> i32 {
    let mut sum = 0i32;
    for (&weight, &activation) in weights.iter().zip(activations) {
        sum = sum.wrapping_add(i32::from(weight) * i32::from(activation));
    }
    sum
}
