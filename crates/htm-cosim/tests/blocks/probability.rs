use htm_blocks::Variant;
use htm_blocks::zeta::{Block, Sizes, pcg};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::bench::{Bench, lanes, preset_with};

const GROUPS: usize = 3;
/// Each column's wins and group. The last is forgotten.
const COLUMNS: [(i64, usize); 5] = [(40, 0), (20, 0), (2, 0), (7, 2), (1, 0)];
/// 15 x wins / the most wins in the group, and at least 1.
const WEIGHTS: [[i64; GROUPS]; 5] = [[15, 0, 0], [7, 0, 0], [1, 0, 0], [0, 0, 15], [0, 0, 0]];

#[test]
fn weights_and_beliefs_follow_the_definition_at_the_fastest_pace() {
    let changes = "L.columns.capacity=5 L.parallel_columns=5 L.groups.count=3 L.groups.max_size=4";
    let config = preset_with("thesis", changes);
    let sizes = &Sizes::new(&config, Variant::Learning);
    let mut bench = Bench::new(sizes, Block::Pcg);
    bench.set("column_count", COLUMNS.len()).wait_for("busy", 0);
    bench.write_table("level0_seen", 1, &COLUMNS.map(|column| column.0));
    bench.write_table("level0_groups", 1, &lanes(COLUMNS.map(|column| column.1)));
    assert!(bench.pulse("pcg_start").wait_for("pcg_done", 1) < pcg::most_weighing_cycles(sizes));
    assert_eq!(bench.tick().read_table("level0_weights", COLUMNS.len()), WEIGHTS.concat());

    let (gaussian, rng) = (sizes.level.belief.gaussian(), &mut ChaCha8Rng::seed_from_u64(1));
    let windows: Vec<[i64; 5]> =
        (0..40).map(|_| [(); 5].map(|()| rng.random_range(0..=16))).collect();
    bench.pulse("distance_next_valid").set_lanes("distance_used", &[1; 5]);
    bench.set("distance_first", 1).set("distance_last", 1);
    let (interval, latency) = (pcg::least_interval(sizes), pcg::latency(sizes));
    let due =
        |cycle: usize| windows.get(cycle / interval).filter(|_| cycle.is_multiple_of(interval));
    for cycle in 0..windows.len() * interval + latency {
        bench.set("distance_valid", due(cycle).is_some().into());
        bench.set_lanes("distance_values", due(cycle).unwrap_or(&[0; 5]));
        let answered = cycle.checked_sub(latency).and_then(due);
        assert_eq!(bench.get("belief_valid") == 1, answered.is_some(), "cycle {cycle}");
        if let Some(distances) = answered {
            let activations = distances.map(|d| gaussian.get(d as usize).map_or(0, |&y| y.into()));
            let sum = |group: usize| {
                activations.iter().zip(WEIGHTS).map(|(y, row): (&i64, _)| y * row[group]).sum()
            };
            let sums: [i64; GROUPS] = std::array::from_fn(sum);
            let total = sums.iter().sum::<i64>().max(1);
            assert_eq!(
                bench.get_lanes("belief_costs"),
                sums.map(|sum| 15 - ((65535 * sum / total) >> 12))
            );
            let best = sums.iter().position(|sum| Some(sum) == sums.iter().max());
            assert_eq!(Some(bench.get("belief_winner")), best);
        }
        bench.tick();
    }
}
