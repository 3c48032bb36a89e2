use htm_blocks::zeta::{Block, Sizes, column_memory};
use htm_model::zeta::column_memory::ColumnMemory;

use crate::bench::{Bench, for_each_shape, full_columns, lanes, random_window};

#[test]
fn learned_columns_match() {
    for_each_shape(|sizes, rng| {
        let mut model = ColumnMemory::new(&sizes.config.image, sizes.level);
        let mut bench = Bench::new(sizes, Block::ColumnMemory);
        bench.set("mode_learning_columns", 1);
        let taken: Vec<_> = (0..200)
            .map(|_| {
                let window = random_window(sizes, rng);
                model.learn(&window);
                bench.set_lanes("window_elements", &lanes(window)).send("window")
            })
            .collect();
        let slowest = taken.windows(2).map(|pair| pair[1] - pair[0]).max();
        let unused_words = (sizes.level.columns.capacity.div_ceil(sizes.level.parallel_columns))
            - model.count().div_ceil(sizes.level.parallel_columns);
        assert_eq!(slowest, Some(column_memory::learning_interval(sizes) - unused_words));
        bench.wait_for("busy", 0);
        assert_eq!(bench.get("column_count"), model.count());
        assert_eq!(bench.read_table("level0_centres", model.count()), lanes(model.centres()));
        if sizes.level.columns.fraction_bits > 0 {
            assert_eq!(
                bench.read_table("level0_fractions", model.count()),
                lanes(model.fractions())
            );
        }
    });
}

fn loaded(sizes: &Sizes, model: &ColumnMemory) -> Bench {
    let mut bench = Bench::new(sizes, Block::ColumnMemory);
    bench.write_count("level0_column_count", model.count());
    bench.write_table("level0_centres", sizes.level.elements(), &lanes(model.centres()));
    bench
}

#[test]
fn distances_match() {
    for_each_shape(|sizes, rng| {
        let model = full_columns(sizes, rng);
        let mut bench = loaded(sizes, &model);
        for _ in 0..20 {
            let window = random_window(sizes, rng);
            bench.set_lanes("window_elements", &lanes(window.clone())).send("window");
            assert_eq!(1 + bench.wait_for("distance_valid", 1), column_memory::latency(sizes));
            let mut distances = Vec::new();
            while bench.get("distance_valid") == 1 {
                let word = bench
                    .get_lanes("distance_values")
                    .into_iter()
                    .zip(bench.get_lanes("distance_used"));
                distances.extend(word.filter(|&(_, used)| used == 1).map(|(distance, _)| distance));
                bench.tick();
            }
            assert_eq!(distances, lanes(model.distances(&window)));
        }
    });
}

#[test]
fn winners_match() {
    for_each_shape(|sizes, rng| {
        let model = full_columns(sizes, rng);
        let mut bench = loaded(sizes, &model);
        bench.set("mode_learning_tam", 1).set("winner_ready", 1);
        for _ in 0..50 {
            let window = random_window(sizes, rng);
            bench.set_lanes("window_elements", &lanes(window.clone())).send("window");
            assert_eq!(1 + bench.wait_for("winner_valid", 1), column_memory::winner_latency(sizes));
            assert_eq!(bench.get("winner_column"), model.nearest(&window).unwrap().column);
        }
    });
}
