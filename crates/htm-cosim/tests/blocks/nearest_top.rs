use htm_blocks::Variant;
use htm_blocks::zeta::{Block, Sizes, class_counts, nearest_columns};

use crate::bench::{Bench, preset_with};

/// One window with two groups, three top columns, three classes, and counts that saturate at 3.
const SMALL: &str = "L.window.size=16 L.groups.count=2 top.capacity=3 top.parallel_matches=2 \
                     top.threshold=8 classes=3 top.weight_bits=3 top.prior_bits=2";

#[test]
fn far_beliefs_become_columns_until_full_and_ties_go_to_the_first() {
    let config = preset_with("thesis", SMALL);
    let sizes = &Sizes::new(&config, Variant::Learning);
    let mut bench = Bench::new(sizes, Block::NearestColumns);
    bench.set("mode_learning_top", 1).set("winner_ready", 1);
    let steps = [
        ([0, 0], 0, true),
        ([2, 2], 0, false),
        ([0, 4], 1, true),
        ([0, 2], 0, false),
        ([9, 9], 2, true),
        ([15, 15], 2, false),
    ];
    let mut cycles = 0;
    for (step, (strengths, column, is_new)) in steps.into_iter().enumerate() {
        bench.set_lanes("evidence_costs", &strengths.map(|strength| 15 - strength));
        cycles = bench.set("evidence_valid", 1).wait_for("winner_valid", 1);
        let winner = ["column", "blank", "alone"].map(|part| bench.get(&format!("winner_{part}")));
        assert_eq!(winner, [column, is_new.into(), (step == 0).into()], "{strengths:?}");
        bench.tick();
    }
    assert_eq!(cycles, nearest_columns::latency(sizes));
    assert_eq!(bench.set("evidence_valid", 0).read_table("top_columns", 3), [0, 0, 0, 4, 9, 9]);
}

#[test]
fn counts_and_priors_saturate_and_a_prior_breaks_a_tie() {
    let config = preset_with("thesis", SMALL);
    let sizes = &Sizes::new(&config, Variant::Learning);
    let mut bench = Bench::new(sizes, Block::ClassCounts);
    bench.set("mode_learning_top", 1).set("top_count", 2);
    let lessons = [(0, 0), (0, 2), (1, 2), (1, 2), (1, 2), (1, 2)];
    for (step, (column, label)) in lessons.into_iter().enumerate() {
        bench
            .set("winner_blank", [0, 2].contains(&step).into())
            .set("winner_alone", (step == 0).into());
        bench.set("winner_column", column).set("winner_tag", label).send("winner");
    }
    assert_eq!(bench.read_table("top_weights", 2), [1, 0, 1, 0, 0, 3]);
    assert_eq!(bench.read_table("top_priors", 1), [1, 0, 3]);

    bench.set("mode_learning_top", 0).set("winner_column", 0).set("winner_valid", 1);
    assert_eq!(bench.wait_for("scores_valid", 1), class_counts::latency(sizes));
    assert_eq!((bench.get_lanes("scores_values"), bench.get("scores_tag")), (vec![5, 0, 7], 2));
}
