//! Picks the active columns by their strengths.

use std::cmp::Reverse;

use htm_config::cla::Local;

/// Sets to 0 the strength of each column that too many of its neighbours beat.
#[inline(always)]
pub(super) fn inhibit_locally(local: Local, strengths: &mut [u32]) {
    let columns = strengths.len();
    let mut defeats = vec![0u32; columns];
    for distance in 1..=local.radius.min(columns) {
        let pairs = || strengths.iter().zip(&strengths[distance..]);
        for (defeats, (left, right)) in defeats.iter_mut().zip(pairs()) {
            *defeats = defeats.wrapping_add((right > left).into());
        }
        for (defeats, (left, right)) in defeats[distance..].iter_mut().zip(pairs()) {
            *defeats = defeats.wrapping_add((left >= right).into());
        }
    }
    for (strength, defeats) in strengths.iter_mut().zip(defeats) {
        *strength = if defeats < local.winners as u32 { *strength } else { 0 };
    }
}

/// Lists at most `most` columns of strength above 0, strongest first.
#[inline(always)]
pub(super) fn strongest(strengths: &[u32], most: usize, winners: &mut Vec<u16>) {
    // Counting is vectorised where sorting is not, so bisect for the weakest winner's strength.
    let (mut cut, mut too_high) = (1, strengths.iter().fold(1, |a, &b| a.max(b)) + 1);
    let mut above_cut = 0;
    while too_high - cut > 1 {
        let middle = cut.midpoint(too_high);
        let count = strengths.iter().fold(0u32, |n, &it| n.wrapping_add((it >= middle).into()));
        if count as usize >= most {
            cut = middle;
        } else {
            (too_high, above_cut) = (middle, count as usize);
        }
    }
    let mut ties = most - above_cut;
    winners.clear();
    for (column, &strength) in strengths.iter().enumerate() {
        if strength >= cut + u32::from(ties == 0) {
            ties -= usize::from(strength == cut);
            winners.push(column as u16);
        }
    }
    winners.sort_by_key(|&column| Reverse(strengths[usize::from(column)]));
}
