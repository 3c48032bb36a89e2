use htm_blocks::zeta::{Block, top_columns};
use htm_model::zeta::top_columns::TopColumns;

use crate::bench::{Bench, for_each_shape, lanes, random_bytes};

#[test]
fn energies_match_as_columns_are_added() {
    for_each_shape(|sizes, rng| {
        let (config, groups) = (sizes.config, sizes.level.groups.count);
        let mut model = TopColumns::new(config);
        let mut bench = Bench::new(sizes, Block::TopColumns);
        bench.set("mode_learning_top", 1).set("energy_room", 1);
        for _ in 0..config.top.capacity + 2 {
            let costs = random_bytes(rng, config.windows() * groups, 1 << sizes.level.belief.bits);
            let winners = random_bytes(rng, config.windows(), groups);
            bench
                .set_lanes("evidence_costs", &lanes(costs.clone()))
                .set_lanes("evidence_winners", &lanes(winners.clone()));
            let start = bench.set("evidence_valid", 1).cycle();
            let words = model.count().div_ceil(config.top.parallel_matches).max(1);
            let mut energies = Vec::new();
            for cycle in 0..words + top_columns::latency(sizes) {
                assert_eq!(bench.get("energy_valid") == 1, cycle >= top_columns::latency(sizes));
                assert_eq!(bench.get("evidence_ready") == 1, cycle == words);
                if bench.get("energy_valid") == 1 {
                    energies.extend(bench.get_lanes("energy_values"));
                }
                let taken = bench.tick().cycle() > start + words;
                bench.set("evidence_valid", usize::from(!taken));
            }
            assert_eq!(energies[..model.count()], lanes(model.energies(&costs)));

            let insert = model.count() < config.top.capacity;
            bench
                .set("verdict_insert", insert.into())
                .pulse("verdict_valid")
                .set("verdict_insert", 0);
            if insert {
                model.push(&winners);
            }
        }
        let stored = (0..model.count()).flat_map(|column| model.column(column));
        assert_eq!(bench.read_table("top_columns", model.count()), lanes(stored));
    });
}
