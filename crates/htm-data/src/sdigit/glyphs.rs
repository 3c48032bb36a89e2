//! The outlines of the glyphs: strokes through points in -1..1, with y downward.

pub(super) type Point = [f64; 2];
pub(super) type Segment = [Point; 2];

/// Each digit's strokes, as control points in tenths. A stroke's corners are rounded off.
#[rustfmt::skip]
const DIGITS: [&[&[[i8; 2]]]; 10] = [
    &[&[[0, -10], [10, -10], [10, 10], [-10, 10], [-10, -10], [0, -10]]],
    &[&[[-7, -5], [1, -10]], &[[1, -10], [1, 10]], &[[-7, 10], [8, 10]]],
    &[&[[-9, -6], [-6, -10], [9, -10], [10, -2], [-10, 10]], &[[-10, 10], [10, 10]]],
    &[&[[-9, -8], [-3, -10], [9, -10], [9, -1], [-3, -1]], &[[-3, -1], [10, -1], [10, 10], [-4, 10], [-10, 7]]],
    &[&[[5, 10], [5, -10]], &[[5, -10], [-10, 4]], &[[-10, 4], [10, 4]]],
    &[&[[8, -10], [-7, -10]], &[[-7, -10], [-8, -1]], &[[-8, -1], [10, -3], [10, 10], [-4, 10], [-10, 7]]],
    &[&[[7, -10], [-8, -10], [-11, 10], [10, 10], [10, -2], [-4, -2], [-9, 3]]],
    &[&[[-10, -10], [10, -10]], &[[10, -10], [-3, 10]]],
    &[&[[0, -1], [-8, -2], [-8, -10], [8, -10], [8, -2], [0, -1]], &[[0, -1], [-10, 1], [-10, 10], [10, 10], [10, 1], [0, -1]]],
    &[&[[-7, 10], [8, 10], [11, -10], [-10, -10], [-10, 2], [4, 2], [9, -3]]],
];

/// The outline of each class in turn: the ten digits, then runes.
pub(super) fn outlines() -> impl Iterator<Item = Vec<Segment>> {
    // An odd multiplier permutes the codes, which puts neighbours far apart.
    let scattered = (1..=u16::MAX).map(|number| number.wrapping_mul(0x9e37));
    // With branches on one side only, two runes could be one shape moved across.
    let two_sided = scattered.filter(|code| !code.to_le_bytes().contains(&0));
    // Runes of four branches come first: they are the clearest in a small image.
    let clearest_first = (0..16).flat_map(move |gap| {
        two_sided.clone().filter(move |code| code.count_ones().abs_diff(4) == gap)
    });
    DIGITS.into_iter().map(digit).chain(clearest_first.map(rune))
}

fn digit(strokes: &[&[[i8; 2]]]) -> Vec<Segment> {
    let mut segments = Vec::new();
    for stroke in strokes {
        let points: Vec<Point> =
            stroke.iter().map(|point| point.map(|v| f64::from(v) / 10.0)).collect();
        segments
            .extend(cut_corners(&cut_corners(&points)).windows(2).map(|pair| [pair[0], pair[1]]));
    }
    segments
}

/// One step of Chaikin's subdivision, keeping the ends.
fn cut_corners(points: &[Point]) -> Vec<Point> {
    let near = |a: Point, b: Point| [0, 1].map(|axis| 0.75 * a[axis] + 0.25 * b[axis]);
    let mut cut = vec![points[0]];
    for three in points.windows(3) {
        cut.extend([near(three[1], three[0]), near(three[1], three[2])]);
    }
    cut.push(points[points.len() - 1]);
    cut
}

/// A stem, with one of 16 branches for each bit set in `code`.
fn rune(code: u16) -> Vec<Segment> {
    let branches = [-1.0, 1.0].into_iter().flat_map(|x| {
        let level = [-1.0, 0.0, 1.0].map(|y| [[0.0, y], [x, y]]);
        let upright = [-1.0, 1.0].map(|y| [[x, 0.0], [x, y]]);
        let slanted = [[[0.0, 0.0], [x, -1.0]], [[0.0, 0.0], [x, 1.0]], [[0.0, -1.0], [x, 0.0]]];
        level.into_iter().chain(upright).chain(slanted)
    });
    let chosen =
        branches.enumerate().filter(|(bit, _)| code >> bit & 1 == 1).map(|(_, branch)| branch);
    chosen.chain([[[0.0, -1.0], [0.0, 1.0]]]).collect()
}
