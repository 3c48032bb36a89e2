//! The built-in data set.

use std::collections::HashSet;

use htm_data::{Sdigit, Variation};

#[test]
fn a_seed_means_the_same_pixels_for_good() {
    let set = Sdigit::new(16, 16, 12).train(120, 1).unwrap();
    let digest = set
        .pixels()
        .iter()
        .fold(0u64, |sum, &pixel| sum.wrapping_mul(257).wrapping_add(pixel.into()));
    assert_eq!(digest, 11_904_152_176_931_633_081);
}

#[test]
fn sets_are_interleaved_nested_and_independent() {
    let digits = Sdigit::new(16, 16, 3);
    let mut train = digits.train(60, 1).unwrap();
    assert_eq!(train.labels().unwrap(), [0, 1, 2].repeat(20));
    let others = [digits.test(60, 1).unwrap(), digits.train(60, 2).unwrap()];
    let distinct: HashSet<_> = others.iter().chain([&train]).flat_map(|set| set.images()).collect();
    assert_eq!(distinct.len(), 180);
    train.limit(7);
    assert_eq!(train, digits.train(7, 1).unwrap());
}

#[test]
fn every_size_gets_ink() {
    for (width, height) in [(1, 1), (1, 7), (2, 2), (9, 3), (28, 28), (100, 64)] {
        let set = Sdigit::new(width, height, 13).train(26, 1).unwrap();
        assert_eq!(set.pixels().len(), 26 * width * height);
        assert!(set.images().all(|image| image.iter().any(|&pixel| pixel > 0)), "{width}x{height}");
    }
}

#[test]
fn many_classes_have_distinct_glyphs() {
    let primary = Sdigit { variation: Variation::NONE, ..Sdigit::new(16, 16, 1000) };
    assert_eq!(primary.train(1000, 1).unwrap().images().collect::<HashSet<_>>().len(), 1000);
}

#[test]
fn impossible_requests_are_refused() {
    let variation = Variation { scale: f64::NAN, ..Variation::NONE };
    for digits in
        [Sdigit::new(0, 4, 10), Sdigit::new(4, 4, 0), Sdigit { variation, ..Sdigit::new(4, 4, 10) }]
    {
        assert!(digits.train(10, 1).is_err(), "{digits:?}");
    }
    assert!(Sdigit::new(16, 16, 10).train(usize::MAX, 1).is_err());
}
