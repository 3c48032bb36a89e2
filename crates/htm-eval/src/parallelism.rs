//! The keys that trade area for cycles, and the least of them that keep a pace.

use std::iter::successors;

use htm_blocks::Variant;
use htm_blocks::zeta::{Sizes, timing};
use htm_config::{Config, ZetaConfig};

/// What a pace allows, over what the level takes. The first spares doubling another stage to save
/// its few cycles of latency. The second admits narrow stages that take turns in one buffer.
const SLACKS: [f64; 2] = [17.0 / 16.0, 1.5];
/// Latencies can make a stage that is wide enough alone too slow among the others.
const WIDTHS_TRIED: usize = 3;
const WIDEST_INPUT: usize = 128;
const WIDEST_OUTPUT: usize = 64;

/// The keys that never change results, from the dearest to the cheapest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parallelism {
    /// `levels.0.parallel_columns`.
    pub columns: usize,
    /// `top.parallel_matches`.
    pub matches: usize,
    /// `top.parallel_scores`.
    pub scores: usize,
    /// `bus.pixels_per_beat`.
    pub pixels: usize,
    /// `bus.result_bytes_per_beat`.
    pub result_bytes: usize,
}

impl Parallelism {
    /// The least that is legal.
    pub const SERIAL: Parallelism =
        Parallelism { columns: 1, matches: 1, scores: 1, pixels: 1, result_bytes: 2 };

    /// That of a config.
    pub fn of(config: &ZetaConfig) -> Parallelism {
        Parallelism {
            columns: config.levels[0].parallel_columns,
            matches: config.top.parallel_matches,
            scores: config.top.parallel_scores,
            pixels: config.bus.pixels_per_beat,
            result_bytes: config.bus.result_bytes_per_beat,
        }
    }

    /// A config with these keys, which may not be legal.
    pub fn applied_to(self, config: &ZetaConfig) -> ZetaConfig {
        let mut config = config.clone();
        config.levels[0].parallel_columns = self.columns;
        config.top.parallel_matches = self.matches;
        config.top.parallel_scores = self.scores;
        config.bus.pixels_per_beat = self.pixels;
        config.bus.result_bytes_per_beat = self.result_bytes;
        config
    }

    /// The settings worth pricing: the serial one, the least for each doubling of the level's
    /// time, and the least that takes at most `most_cycles` an image.
    pub fn ladder(config: &ZetaConfig, variant: Variant, most_cycles: Option<f64>) -> Vec<Self> {
        let slowest = Parallelism::SERIAL.cycles(config, variant);
        let level_cycles = doublings(config.windows(), slowest as usize);
        let paces = level_cycles.flat_map(|cycles| SLACKS.map(|slack| cycles as f64 * slack));
        let paces = paces.chain(most_cycles.map(|cycles| cycles.min(slowest)));
        let least = paces.filter_map(|pace| Parallelism::least(config, variant, pace));
        least.chain([Parallelism::SERIAL]).collect()
    }

    /// The first legal setting, dearest key first, that takes at most `pace` cycles an image.
    fn least(config: &ZetaConfig, variant: Variant, pace: f64) -> Option<Parallelism> {
        let (cycles, windows) = (pace as usize, config.windows());
        if cycles < windows {
            return None;
        }
        let (capacity, top) = (config.levels[0].columns.capacity, config.top.capacity);
        let enough = |work: usize| work.div_ceil(cycles).next_power_of_two();
        let widths = |least: usize, most| doublings(least.min(most), most).take(WIDTHS_TRIED);
        for columns in widths(capacity.div_ceil(cycles / windows), capacity) {
            for matches in widths(enough(top), top) {
                for scores in widths(matches, top.next_multiple_of(matches)) {
                    for pixels in widths(enough(config.image.pixels()), WIDEST_INPUT) {
                        let found = doublings(2, WIDEST_OUTPUT)
                            .map(|result_bytes| Self {
                                columns,
                                matches,
                                scores,
                                pixels,
                                result_bytes,
                            })
                            .find(|setting| setting.cycles(config, variant) <= pace);
                        if let Some(setting) = found {
                            let is_legal = Config::Zeta(setting.applied_to(config)).validate();
                            return is_legal.is_ok().then_some(setting);
                        }
                    }
                }
            }
        }
        None
    }

    fn cycles(self, config: &ZetaConfig, variant: Variant) -> f64 {
        timing::inference_interval(&Sizes::new(&self.applied_to(config), variant))
    }
}

fn doublings(first: usize, most: usize) -> impl Iterator<Item = usize> {
    successors(Some(first), |value| value.checked_mul(2)).take_while(move |&value| value <= most)
}
