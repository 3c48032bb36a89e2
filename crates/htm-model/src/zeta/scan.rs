//! The zig-zag scans, which turn one image into two sequences in time.

use super::window::Translation;

/// The moves of the horizontal scan: row after row from the top left, turning at each end.
pub fn horizontal(reach: usize) -> Vec<Translation> {
    let reach = reach as isize;
    let row = |down| {
        let direction = if (down + reach) % 2 == 0 { 1 } else { -1 };
        (-reach..=reach).map(move |step| (down, direction * step))
    };
    (-reach..=reach).flat_map(row).collect()
}

/// The vertical scan visits the same places. For each of its steps, the horizontal scan's step.
pub fn vertical_order(reach: usize) -> Vec<usize> {
    let moves = horizontal(reach);
    let step_of = |&(a, b): &Translation| moves.iter().position(|&other| other == (b, a));
    moves.iter().filter_map(step_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_scans_move_one_pixel_at_a_time() {
        let moves = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (0, 0), (0, -1), (1, -1), (1, 0), (1, 1)];
        assert_eq!(horizontal(1), moves);
        assert_eq!(vertical_order(1), [0, 5, 6, 7, 4, 1, 2, 3, 8]);
    }
}
