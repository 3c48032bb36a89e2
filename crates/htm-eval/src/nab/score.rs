//! NAB's score: an early alarm in a labelled window earns, and an alarm outside costs.

use std::iter::Sum;
use std::ops::RangeInclusive;

/// The share of a file, and the most rows, in which a detector only learns.
const PROBATION_SHARE: f64 = 0.15;
const LONGEST_PROBATION: usize = 750;
/// So many widths after a window, an alarm is no longer late but wholly false.
const LATEST_WIDTHS: f64 = 3.0;

/// What mistakes cost, where a window that is found at once earns 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// As in NAB's files.
    pub name: &'static str,
    /// An alarm far from any window.
    pub false_alarm: f64,
    /// A window without an alarm.
    pub miss: f64,
}

/// NAB's three profiles, the standard one first.
pub const PROFILES: [Profile; 3] = [
    Profile { name: "standard", false_alarm: 0.11, miss: 1.0 },
    Profile { name: "reward_low_FP_rate", false_alarm: 0.22, miss: 1.0 },
    Profile { name: "reward_low_FN_rate", false_alarm: 0.11, miss: 2.0 },
];

/// One file's anomalies, and what a detector made of each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detections {
    /// The labelled rows, in order and apart.
    pub windows: Vec<RangeInclusive<usize>>,
    /// A row is an alarm if its score reaches the threshold.
    pub scores: Vec<f64>,
}

/// What an alarm in a row would be.
#[derive(Clone, Copy)]
struct Worth {
    window: Option<usize>,
    /// Up to 1 in a window, and down to -1 outside.
    weight: f64,
}

/// Falls from 1 to -1, through 0 at a window's end. `widths` is the distance past that end.
fn slope(widths: f64) -> f64 {
    if widths > LATEST_WIDTHS { -1.0 } else { -(2.5 * widths).tanh() }
}

impl Detections {
    /// The score and worth of each row after the probation.
    fn rows(&self) -> impl Iterator<Item = (f64, Worth)> {
        let probation = (PROBATION_SHARE * self.scores.len() as f64) as usize;
        let rows = self.scores.iter().enumerate().skip(probation.min(LONGEST_PROBATION));
        rows.map(|(row, &score)| (score, self.worth(row)))
    }

    fn worth(&self, row: usize) -> Worth {
        let begun = self.windows.partition_point(|window| *window.start() <= row);
        let Some(index) = begun.checked_sub(1) else { return Worth { window: None, weight: -1.0 } };
        let (start, end) = self.windows[index].clone().into_inner();
        let (past, span) = (row as f64 - end as f64, (end - start) as f64);
        match row <= end {
            true => Worth {
                window: Some(index),
                weight: slope((past - 1.0) / (span + 1.0)) / slope(-1.0),
            },
            false => Worth { window: None, weight: slope(past / span) },
        }
    }

    /// The alarms at a threshold, added up.
    pub fn tally(&self, threshold: f64) -> Tally {
        let mut tally = Tally { windows: self.windows.len(), ..Tally::default() };
        let mut last_found = None;
        for (_, Worth { window, weight }) in self.rows().filter(|(score, _)| *score >= threshold) {
            if window.is_none() {
                tally.false_alarms += 1;
                tally.cost -= weight;
            } else if std::mem::replace(&mut last_found, window) != window {
                tally.found += 1;
                tally.reward += weight;
            }
        }
        tally
    }
}

/// The threshold at which these files score best together, as NAB picks one for each profile.
pub fn best_threshold(files: &[Detections], profile: Profile) -> f64 {
    let rows =
        files.iter().enumerate().flat_map(|(file, own)| own.rows().map(move |row| (file, row)));
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
    let mut earned: Vec<_> =
        files.iter().map(|file| vec![-profile.miss; file.windows.len()]).collect();
    let (mut gain, mut best) = (0.0, (0.0, f64::MAX));
    for equals in rows.chunk_by(|(_, (a, _)), (_, (b, _))| a == b) {
        for &(file, (_, Worth { window, weight })) in equals {
            gain += match window.map(|window| &mut earned[file][window]) {
                Some(earned) => {
                    weight.max(*earned) - std::mem::replace(earned, weight.max(*earned))
                }
                None => profile.false_alarm * weight,
            };
        }
        if let [(_, (threshold, _)), ..] = *equals
            && gain > best.0
        {
            best = (gain, threshold);
        }
    }
    best.1
}

/// The alarms of one file or of many.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Labelled windows.
    pub windows: usize,
    /// Those with an alarm.
    pub found: usize,
    /// Alarms outside them.
    pub false_alarms: usize,
    reward: f64,
    cost: f64,
}

impl Tally {
    /// 0 for a detector that never fires, and 100 for a perfect one. `None` without windows.
    pub fn score(&self, profile: Profile) -> Option<f64> {
        let gain = self.reward + profile.miss * self.found as f64 - profile.false_alarm * self.cost;
        (self.windows > 0).then(|| 100.0 * gain / ((1.0 + profile.miss) * self.windows as f64))
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        tallies.fold(Tally::default(), |a, b| Tally {
            windows: a.windows + b.windows,
            found: a.found + b.found,
            false_alarms: a.false_alarms + b.false_alarms,
            reward: a.reward + b.reward,
            cost: a.cost + b.cost,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(alarms: &[(usize, f64)]) -> Detections {
        let mut scores = vec![0.0; 1000];
        alarms.iter().for_each(|&(row, score)| scores[row] = score);
        Detections { windows: vec![300..=399, 800..=899], scores }
    }

    #[track_caller]
    fn assert_scores(alarms: &[usize], profile: usize, expected: f64) {
        let alarms: Vec<_> = alarms.iter().map(|&row| (row, 1.0)).collect();
        let score = file(&alarms).tally(1.0).score(PROFILES[profile]).unwrap();
        assert!((score - expected).abs() < 1e-3, "{score}");
    }

    #[test]
    fn silence_scores_0_and_the_first_row_of_each_window_100() {
        for profile in 0..3 {
            assert_scores(&[], profile, 0.0);
            assert_scores(&[149, 300, 301, 399, 800], profile, 100.0);
        }
    }

    #[test]
    fn alarms_are_weighed_by_their_place() {
        // NAB's sigmoid is 0.98661 at a window's start, and 0.84828 half way.
        assert_scores(&[350], 0, 25.0 * (1.0 + 0.84828 / 0.98661));
        assert_scores(&[300], 2, 50.0);
        assert_scores(&[150], 0, -25.0 * 0.11);
        assert_scores(&[150, 799], 1, -50.0 * 0.22);
        assert_scores(&[498], 0, -25.0 * 0.11 * 0.98661);
    }

    #[test]
    fn the_best_threshold_depends_on_the_profile() {
        let mut alarms = vec![(300, 0.9), (800, 0.5)];
        alarms.extend((200..212).map(|row| (row, 0.7)));
        let thresholds = PROFILES.map(|profile| best_threshold(&[file(&alarms)], profile));
        assert_eq!(thresholds, [0.5, 0.9, 0.5]);
    }
}
