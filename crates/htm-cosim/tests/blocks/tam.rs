use std::collections::VecDeque;

use htm_blocks::zeta::{Block, Sizes, grouping, tam};
use htm_model::zeta::grouping::group;
use htm_model::zeta::tam::{Tam, pair_count};
use rand::Rng;

use crate::bench::{Bench, for_each_shape, lanes};

#[test]
fn counts_match() {
    for_each_shape(|sizes, rng| {
        let (image, level) = (sizes.config.image, sizes.level);
        let (width, height) =
            (level.window.scan_positions(image.width), level.window.scan_positions(image.height));
        let columns = level.columns.capacity;
        let mut model = Tam::new(&level.tam, columns);
        let mut bench = Bench::new(sizes, Block::Tam);
        bench.set("column_count", columns).wait_for("busy", 0);
        // With few distinct winners, one pair is counted many times running.
        for variety in [2, 3, columns, columns] {
            let winners: Vec<_> =
                (0..width * height).map(|_| rng.random_range(0..variety.min(columns))).collect();
            model.learn(&winners, width);
            let taken: Vec<_> = winners
                .iter()
                .map(|&winner| bench.set("winner_column", winner).send("winner"))
                .collect();
            assert!(taken.windows(2).all(|pair| pair[1] - pair[0] <= tam::longest_interval(sizes)));
        }
        bench.wait_for("busy", 0);
        assert_eq!(
            bench.read_table("level0_tam", pair_count(columns)),
            lanes(model.counts().to_vec())
        );
        for _ in 0..100 {
            let (a, b) = (rng.random_range(0..columns), rng.random_range(0..columns));
            bench.set("pair_a", a).set("pair_b", b).pulse("pair_valid");
            (1..tam::READ_LATENCY).for_each(|_| _ = bench.tick());
            assert_eq!(bench.get("pair_count"), usize::from(model.get(a, b)));
        }
    });
}

/// Runs the grouping block on a TAM that the test serves.
fn groups_of(sizes: &Sizes, bench: &mut Bench, tam: &Tam) -> Vec<Option<u8>> {
    let mut groups = vec![None; tam.columns()];
    let mut answers = VecDeque::from([0; tam::READ_LATENCY]);
    let start = bench.set("column_count", tam.columns()).pulse("grouping_start").cycle();
    while bench.get("grouping_done") == 0 {
        let asked = bench.get("pair_valid") == 1;
        answers.push_back(if asked {
            tam.get(bench.get("pair_a"), bench.get("pair_b"))
        } else {
            0
        });
        bench.set("pair_count", answers.pop_front().unwrap().into());
        if bench.get("member_valid") == 1 {
            let earlier =
                groups[bench.get("member_column")].replace(bench.get("member_group") as u8);
            assert_eq!(earlier, None);
        }
        assert!(bench.tick().cycle() - start <= grouping::most_cycles(sizes));
    }
    bench.tick();
    groups
}

#[test]
fn groups_match_from_empty_to_dense_matrices() {
    for_each_shape(|sizes, rng| {
        let level = sizes.level;
        let mut bench = Bench::new(sizes, Block::Grouping);
        for density in [0.0, 0.03, 0.2, 1.0] {
            for columns in [level.columns.capacity, level.columns.capacity.div_ceil(3)] {
                let counts = (0..pair_count(columns)).map(|_| {
                    if rng.random_bool(density) {
                        rng.random_range(0..1 << level.tam.count_bits)
                    } else {
                        0
                    }
                });
                let tam = Tam::from_counts(&level.tam, columns, counts.collect());
                let expected: Vec<_> =
                    group(&tam, &level.groups).group_of.into_iter().map(Some).collect();
                assert_eq!(groups_of(sizes, &mut bench, &tam), expected);
            }
        }
    });
}
