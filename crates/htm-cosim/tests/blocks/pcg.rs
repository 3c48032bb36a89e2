use htm_blocks::zeta::{Block, pcg};
use htm_model::zeta::belief::beliefs;
use htm_model::zeta::pcg::{count_wins, penalties};
use rand::Rng;

use crate::bench::{Bench, for_each_shape, full_columns, lanes, random_bytes, random_window};

#[test]
fn penalties_and_beliefs_match() {
    for_each_shape(|sizes, rng| {
        let (level, columns) = (sizes.level, sizes.level.columns.capacity);
        let mut bench = Bench::new(sizes, Block::Pcg);
        bench.set("column_count", columns).wait_for("busy", 0);

        // Low columns win far more often than high ones.
        let winners: Vec<_> =
            (0..500).map(|_| rng.random_range(0..columns).pow(3) / columns.pow(2)).collect();
        let taken: Vec<_> = winners
            .iter()
            .map(|&winner| bench.set("winner_column", winner).send("winner"))
            .collect();
        assert!(taken.windows(2).all(|pair| pair[1] - pair[0] == pcg::WINNER_INTERVAL));
        bench.wait_for("busy", 0);
        let mut seen = vec![0; columns];
        count_wins(&mut seen, &winners, &level.pcg);
        assert_eq!(bench.read_table("level0_seen", columns), lanes(seen.clone()));

        // The last group, if there are several, stays empty.
        let groups = random_bytes(rng, columns, (level.groups.count - 1).max(1));
        for (column, &group) in groups.iter().enumerate() {
            bench
                .set("member_column", column)
                .set("member_group", group.into())
                .pulse("member_valid");
        }
        assert!(
            bench.pulse("pcg_start").wait_for("pcg_done", 1) < pcg::most_weighing_cycles(sizes)
        );
        let penalties = penalties(&seen, &groups, &level.pcg);
        assert_eq!(bench.tick().read_table("level0_penalties", columns), lanes(penalties.clone()));

        let memory = full_columns(sizes, rng);
        for _ in 0..30 {
            let window = random_window(sizes, rng);
            let distances = lanes(memory.distances(&window));
            for (word, values) in distances.chunks(level.parallel_columns).enumerate() {
                let padded = |mut lanes: Vec<i64>| {
                    lanes.resize(level.parallel_columns, 0);
                    lanes
                };
                bench.set("distance_next_word", word).pulse("distance_next_valid");
                bench.set_lanes("distance_values", &padded(values.to_vec()));
                bench.set_lanes("distance_used", &padded(vec![1; values.len()]));
                bench.set("distance_first", usize::from(word == 0));
                bench.set(
                    "distance_last",
                    usize::from((word + 1) * level.parallel_columns >= columns),
                );
                bench.pulse("distance_valid");
            }
            assert_eq!(1 + bench.wait_for("belief_valid", 1), pcg::latency(sizes));
            let expected = beliefs(level, &memory, &groups, &penalties, &window);
            assert_eq!(bench.get_lanes("belief_costs"), lanes(expected.costs));
            assert_eq!(bench.get_lanes("belief_winner"), lanes(expected.winners));
        }
    });
}
