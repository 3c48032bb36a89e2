//! Finds the prices of parts from what the primitives cost.

use htm_budget::logic::{Part, PerPart, cost};

const SWEEPS: usize = 2000;

/// One primitive: its parts, and what they cost together.
pub(super) struct Sample {
    pub counts: PerPart,
    pub measured: f64,
}

impl Sample {
    /// An error counts as a share of the measurement; `floor` stands in for one near 0.
    fn scale(&self, floor: f64) -> f64 {
        self.measured.max(floor)
    }
}

/// The non-negative prices of least squared relative error, given the `known` ones, and the root
/// mean square of the errors that remain.
pub(super) fn prices(samples: &[Sample], known: PerPart, floor: f64) -> (PerPart, f64) {
    let mut prices = known.clone();
    prices.extend(parts(samples).filter(|part| !known.contains_key(part)).map(|part| (part, 0.0)));
    let free: Vec<_> = prices.keys().copied().filter(|part| !known.contains_key(part)).collect();
    let error = |sample: &Sample, prices: &PerPart| {
        (cost(&sample.counts, prices) - sample.measured) / sample.scale(floor)
    };
    // Some parts always come together, so that only their sum is measured. One made-up sample
    // for each says that it costs about as much as the plain gate of its kind.
    let hints = free.iter().filter_map(|&part| {
        let plain = part.plain_gate().filter(|plain| prices.contains_key(plain))?;
        Some(Sample { counts: [(part, 1.0), (plain, -1.0)].into(), measured: 0.0 })
    });
    let hints: Vec<_> = hints.collect();
    for part in free.iter().cycle().take(SWEEPS * free.len()) {
        let (mut slope, mut curvature) = (0.0, 0.0);
        for sample in samples.iter().chain(&hints) {
            let Some(count) = sample.counts.get(part) else { continue };
            let share = count / sample.scale(floor);
            slope += share * error(sample, &prices);
            curvature += share * share;
        }
        prices.insert(*part, (prices[part] - slope / curvature).max(0.0));
    }
    let squares: f64 = samples.iter().map(|sample| error(sample, &prices).powi(2)).sum();
    let rounded = prices.into_iter().map(|(part, price)| (part, significant(price)));
    (rounded.collect(), significant((squares / samples.len() as f64).sqrt()))
}

fn parts(samples: &[Sample]) -> impl Iterator<Item = Part> {
    samples.iter().flat_map(|sample| sample.counts.keys().copied())
}

/// To six digits, so that a tech file is short and comes out the same on any machine.
pub(super) fn significant(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(ands: f64, xors: f64, measured: f64) -> Sample {
        Sample { counts: [(Part::And, ands), (Part::Xor, xors)].into(), measured }
    }

    #[test]
    fn recovers_exact_prices() {
        let samples = [sample(4.0, 1.0, 19.0), sample(1.0, 2.0, 17.0), sample(5.0, 5.0, 50.0)];
        let (found, error) = prices(&samples, PerPart::new(), 1.0);
        assert_eq!(found, [(Part::And, 3.0), (Part::Xor, 7.0)].into());
        assert!(error < 1e-9);
    }

    #[test]
    fn keeps_known_prices_and_makes_none_negative() {
        let (found, error) = prices(&[sample(2.0, 1.0, 5.0)], [(Part::And, 3.0)].into(), 1.0);
        assert_eq!((found, error), ([(Part::And, 3.0), (Part::Xor, 0.0)].into(), 0.2));
    }
}
