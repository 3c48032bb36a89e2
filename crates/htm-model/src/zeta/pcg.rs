//! The probability of a column given its group, as a cost that is added to its distance.

use htm_config::Pcg;

/// The count at which `seen` saturates.
pub fn max_seen(config: &Pcg) -> u32 {
    (1 << config.seen_bits) - 1
}

/// The penalty of a column never seen, in a group whose commonest has saturated.
pub fn max_penalty(config: &Pcg) -> u32 {
    config.penalty * octave(max_seen(config))
}

/// Counts one win for each of `winners`.
pub fn count_wins(seen: &mut [u32], winners: &[usize], config: &Pcg) {
    for &winner in winners {
        seen[winner] = (seen[winner] + 1).min(max_seen(config));
    }
}

/// Each column's penalty for being rarer than the commonest of its group.
pub fn penalties(seen: &[u32], group_of: &[u8], config: &Pcg) -> Vec<u32> {
    let columns = seen.iter().zip(group_of).map(|(&n, &group)| (octave(n), usize::from(group)));
    let mut commonest = [0; 1 << u8::BITS];
    for (octave, group) in columns.clone() {
        commonest[group] = octave.max(commonest[group]);
    }
    columns.map(|(octave, group)| config.penalty * (commonest[group] - octave)).collect()
}

fn octave(count: u32) -> u32 {
    count.max(1).ilog2()
}
