use htm_blocks::zeta::{Block, Sizes, pcw};
use htm_model::zeta::pcw::Pcw;
use htm_model::zeta::top_columns::TopColumns;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::bench::{Bench, for_each_shape, lanes};

/// Energies close enough to the least for many columns to be active.
fn random_energies(sizes: &Sizes, rng: &mut ChaCha8Rng, columns: usize) -> Vec<u32> {
    let largest = sizes.config.windows() as u32 * ((1 << sizes.level.belief.bits) - 1);
    (0..columns)
        .map(|_| rng.random_range(0..=largest.min(40 * sizes.config.top.energy_step)))
        .collect()
}

/// Offers an image and serves its energies until it is taken. Gives the cycles, and whether the
/// verdict was to add a column.
fn present(sizes: &Sizes, bench: &mut Bench, energies: &[u32]) -> (usize, bool) {
    let lanes_per_word = sizes.config.top.parallel_scores;
    let least = energies.iter().min().map_or(0, |&least| least as usize);
    let start = bench
        .set("matched_least", least)
        .set("top_count", energies.len())
        .set("matched_valid", 1)
        .cycle();
    let mut inserted = false;
    loop {
        inserted |= bench.get("verdict_insert") == 1;
        if bench.get("matched_ready") == 1 {
            return (bench.cycle() - start, inserted);
        }
        let (read, first) =
            (bench.get("matched_read") == 1, bench.get("matched_word") * lanes_per_word);
        assert!(bench.tick().cycle() - start < pcw::longest_training_interval(sizes));
        if read {
            let word =
                (first..first + lanes_per_word).map(|column| *energies.get(column).unwrap_or(&0));
            bench.set_lanes("matched_energies", &lanes(word));
        }
    }
}

#[test]
fn learned_weights_and_their_scores_match() {
    for_each_shape(|sizes, rng| {
        let (config, top) = (sizes.config, &sizes.config.top);
        let (decay, mut model, mut columns) =
            (TopColumns::new(config), Pcw::new(top, config.classes), 0);
        let mut bench = Bench::new(sizes, Block::Pcw);
        bench.set("mode_learning_top", 1).set("scores_ready", 1);
        for epoch in 0..top.epochs {
            for _ in 0..100 {
                let (energies, label) =
                    (random_energies(sizes, rng, columns), rng.random_range(0..config.classes));
                let (_, inserted) = present(
                    sizes,
                    bench.set("mode_epoch", epoch).set("matched_tag", label),
                    &energies,
                );
                bench.tick();
                let activations = decay.activations(&energies);
                let scores = model.scores(&activations);
                model.refine(&activations, &scores, label, epoch);
                assert_eq!(inserted, model.wants_column(&scores, label) && columns < top.capacity);
                if inserted {
                    model.push_first(label);
                    columns += 1;
                }
            }
        }
        assert_eq!(columns, top.capacity);
        let weights = (0..columns).flat_map(|column| model.column(column));
        assert_eq!(
            bench.set("matched_valid", 0).read_table("top_weights", columns),
            lanes(weights)
        );

        bench.set("mode_learning_top", 0);
        for _ in 0..20 {
            let energies = random_energies(sizes, rng, columns);
            assert_eq!(present(sizes, &mut bench, &energies).0, pcw::latency(sizes));
            let scores = model.scores(&decay.activations(&energies));
            let best = scores.iter().position(|score| Some(score) == scores.iter().max());
            assert_eq!(
                (bench.get_lanes("scores_values"), Some(bench.get("scores_tag"))),
                (scores, best)
            );
            bench.tick();
        }
    });
}
