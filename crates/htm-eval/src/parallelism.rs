//! The keys that trade area for cycles, and the least of them that keep a pace.

use std::iter::successors;

use htm_blocks::Variant;
use htm_blocks::zeta::{Sizes, timing};
use htm_config::{Config, TopKind, ZetaConfig};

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
    /// `parallel_columns` of every upper level, as far as its capacity allows.
    pub upper_columns: usize,
    /// `top.parallel_matches`, or a linear top's `parallel_groups`.
    pub matches: usize,
    /// `top.parallel_scores`; 1 for a top without that key.
    pub scores: usize,
    /// `bus.pixels_per_beat`.
    pub pixels: usize,
    /// `bus.result_bytes_per_beat`.
    pub result_bytes: usize,
}

impl Parallelism {
    /// The least that is legal.
    pub const SERIAL: Parallelism = Parallelism {
        columns: 1,
        upper_columns: 1,
        matches: 1,
        scores: 1,
        pixels: 1,
        result_bytes: 2,
    };

    /// That of a config.
    pub fn of(config: &ZetaConfig) -> Parallelism {
        Parallelism {
            columns: config.levels[0].parallel_columns,
            upper_columns: config.levels[1..]
                .iter()
                .map(|it| it.parallel_columns)
                .fold(1, usize::max),
            matches: config.top.parallel_matches.max(config.top.parallel_groups),
            scores: config.top.parallel_scores.max(1),
            pixels: config.bus.pixels_per_beat,
            result_bytes: config.bus.result_bytes_per_beat,
        }
    }

    /// A config with these keys, which may not be legal.
    pub fn applied_to(self, config: &ZetaConfig) -> ZetaConfig {
        let mut config = config.clone();
        config.levels[0].parallel_columns = self.columns;
        for level in &mut config.levels[1..] {
            level.parallel_columns = self.upper_columns.min(level.columns.capacity);
        }
        let top = &mut config.top;
        match top.kind {
            TopKind::Columns => {
                (top.parallel_matches, top.parallel_scores) = (self.matches, self.scores)
            }
            TopKind::Linear => top.parallel_groups = self.matches,
            TopKind::Nearest => top.parallel_matches = self.matches,
        }
        config.bus.pixels_per_beat = self.pixels;
        config.bus.result_bytes_per_beat = self.result_bytes;
        config
    }

    /// The settings worth pricing: the serial one, the least for each doubling of the level's
    /// time, and the least that takes at most `most_cycles` an image.
    pub fn ladder(config: &ZetaConfig, variant: Variant, most_cycles: Option<f64>) -> Vec<Self> {
        let slowest = Parallelism::SERIAL.cycles(config, variant);
        let level_cycles = doublings(windows_a_node(config, 0), slowest as usize);
        let paces = level_cycles.flat_map(|cycles| SLACKS.map(|slack| cycles as f64 * slack));
        let paces = paces.chain(most_cycles.map(|cycles| cycles.min(slowest)));
        let least = paces.filter_map(|pace| Parallelism::least(config, variant, pace));
        least.chain([Parallelism::SERIAL]).collect()
    }

    /// The first legal setting, dearest key first, that takes at most `pace` cycles an image.
    fn least(config: &ZetaConfig, variant: Variant, pace: f64) -> Option<Parallelism> {
        let (cycles, levels) = (pace as usize, 0..config.levels.len());
        if levels.clone().any(|level| cycles < windows_a_node(config, level)) {
            return None;
        }
        let capacity = |level: usize| config.levels[level].columns.capacity;
        let needed = |level| capacity(level).div_ceil(cycles / windows_a_node(config, level));
        let upper =
            |of: &dyn Fn(usize) -> usize| levels.clone().skip(1).map(of).fold(1, usize::max);
        for columns in widths(needed(0), capacity(0)) {
            for upper_columns in widths(upper(&needed), upper(&capacity)) {
                for (matches, scores) in top_widths(config, cycles) {
                    let core = Self { columns, upper_columns, matches, scores, ..Self::SERIAL };
                    if let Some(setting) = core.with_least_buses(config, variant, pace) {
                        let is_legal = Config::Zeta(setting.applied_to(config)).validate();
                        return is_legal.is_ok().then_some(setting);
                    }
                }
            }
        }
        None
    }

    fn with_least_buses(self, config: &ZetaConfig, variant: Variant, pace: f64) -> Option<Self> {
        let keeps_pace = |setting: &Self| setting.cycles(config, variant) <= pace;
        let needed = config.image.pixels().div_ceil(pace as usize).next_power_of_two();
        let with_input = |pixels| {
            doublings(2, WIDEST_OUTPUT).map(move |result_bytes| Self {
                pixels,
                result_bytes,
                ..self
            })
        };
        let settings: Vec<_> = widths(needed, WIDEST_INPUT).flat_map(with_input).collect();
        // If the widest buses are too slow, so are the rest.
        settings.last().filter(|widest| keeps_pace(widest))?;
        settings.into_iter().find(keeps_pace)
    }

    fn cycles(self, config: &ZetaConfig, variant: Variant) -> f64 {
        timing::inference_interval(&Sizes::new(&self.applied_to(config), variant))
    }
}

fn windows_a_node(config: &ZetaConfig, level: usize) -> usize {
    config.positions(level) / config.nodes(level)
}

/// The matches and scores worth trying for a top node that has so many `cycles`.
fn top_widths(config: &ZetaConfig, cycles: usize) -> Vec<(usize, usize)> {
    let (top, groups) = (config.top_capacity(), config.last_level().groups.count);
    let all_matches = widths(top.div_ceil(cycles).next_power_of_two(), top);
    match config.top.kind {
        TopKind::Columns => {
            let with_scores = |matches: usize| {
                widths(matches, top.next_multiple_of(matches)).map(move |scores| (matches, scores))
            };
            all_matches.flat_map(with_scores).collect()
        }
        TopKind::Linear => {
            let divisors = (top.div_ceil(cycles)..=groups).filter(|&n| groups.is_multiple_of(n));
            divisors.take(WIDTHS_TRIED).map(|matches| (matches, 1)).collect()
        }
        TopKind::Nearest => all_matches.map(|matches| (matches, 1)).collect(),
    }
}

fn widths(least: usize, most: usize) -> impl Iterator<Item = usize> {
    doublings(least.min(most), most).take(WIDTHS_TRIED)
}

fn doublings(first: usize, most: usize) -> impl Iterator<Item = usize> {
    successors(Some(first), |value| value.checked_mul(2)).take_while(move |&value| value <= most)
}
