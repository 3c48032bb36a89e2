//! The probability of a column given its group: a cost that is added to its distance, or a weight.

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
    let penalty = |(own, most)| config.penalty * (octave(most) - octave(own));
    beside_commonest(seen, group_of).map(penalty).collect()
}

/// Each column's weight in its own group: all ones for the commonest, and at least 1.
pub fn weights(seen: &[u32], group_of: &[u8], config: &Pcg) -> Vec<u32> {
    let full = (1 << config.weight_bits) - 1;
    let weight = |(own, most): (u32, u32)| (full * own / most.max(1)).max(1);
    beside_commonest(seen, group_of).map(weight).collect()
}

/// Each column's wins, and the most that any column of its group has.
fn beside_commonest(seen: &[u32], group_of: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    let columns = seen.iter().zip(group_of).map(|(&wins, &group)| (wins, usize::from(group)));
    let mut commonest = [0; 1 << u8::BITS];
    for (wins, group) in columns.clone() {
        commonest[group] = wins.max(commonest[group]);
    }
    columns.map(move |(wins, group)| (wins, commonest[group]))
}

fn octave(count: u32) -> u32 {
    count.max(1).ilog2()
}
