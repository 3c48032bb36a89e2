//! Shuffling, limiting, holding out and translating.

use htm_data::{Dataset, PixelRange};

/// One-pixel images that hold their own index, sorted by class with ten in each.
fn numbered(count: u8) -> Dataset {
    let labels = (0..count).map(|at| u16::from(at / 10)).collect();
    let names = (0..10).map(|class| class.to_string()).collect();
    Dataset::new(1, 1, (0..count).collect(), Some(labels), names, PixelRange::BYTE).unwrap()
}

fn labels_follow_images(set: &Dataset) -> bool {
    set.pixels().iter().map(|&at| u16::from(at / 10)).eq(set.labels().unwrap().iter().copied())
}

#[test]
fn a_seed_means_one_order_for_good() {
    let shuffled = |seed| {
        let mut set = numbered(12);
        set.shuffle(seed);
        assert!(labels_follow_images(&set));
        set.pixels().to_vec()
    };
    assert_eq!(shuffled(1), [9, 2, 5, 1, 10, 11, 0, 6, 8, 7, 3, 4]);
    assert_ne!(shuffled(1), shuffled(2));
}

#[test]
fn limit_keeps_the_first_images() {
    let mut set = numbered(30);
    set.limit(usize::MAX);
    assert_eq!(set, numbered(30));
    set.limit(12);
    assert_eq!(set, numbered(12));
}

#[test]
fn holdout_draws_from_every_class_and_keeps_the_training_order() {
    let (train, test) = numbered(100).holdout(0.2, 1).unwrap();
    assert!(train.pixels().is_sorted() && !test.pixels().is_sorted());
    assert!(labels_follow_images(&train) && labels_follow_images(&test));
    assert!(
        (0..10).all(
            |class| test.labels().unwrap().iter().filter(|&&label| label == class).count() == 2
        )
    );
    let mut all = [train.pixels(), test.pixels()].concat();
    all.sort_unstable();
    assert_eq!(all, numbered(100).pixels());
    assert_ne!(train, numbered(100).holdout(0.2, 2).unwrap().0);
    for fraction in [0.0, 1.0, 20.0, f64::NAN, 0.001, 0.999] {
        assert!(numbered(100).holdout(fraction, 1).is_err(), "{fraction}");
    }
}

#[test]
fn translations_keep_the_ink_in_the_frame() {
    let set = Dataset::new(
        3,
        2,
        vec![0, 0, 0, 0, 7, 9],
        Some(vec![0]),
        vec!["a".into()],
        PixelRange::BYTE,
    );
    let moved = set.unwrap().translations().unwrap();
    let expected = [[7, 9, 0, 0, 0, 0], [0, 7, 9, 0, 0, 0], [0, 0, 0, 7, 9, 0], [0, 0, 0, 0, 7, 9]];
    assert_eq!(moved.pixels(), expected.as_flattened());
    assert_eq!(moved.labels().unwrap(), [0; 4]);
}
