use htm_blocks::divider;
use htm_blocks::zeta::Block;
use htm_model::normalizer::normalize;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::bench::{Bench, for_each_shape, lanes};

#[test]
fn beliefs_match_for_small_large_and_negative_scores() {
    for_each_shape(|sizes, rng| {
        let block = sizes.normalizer();
        let (low, high) = (block.scores.min() as i64, block.scores.max() as i64);
        let mut bench = Bench::new(sizes, Block::Normalizer);
        bench.set("result_ready", 1);
        for range in [low..=high, low..=0, -2..=2, high - 1..=high].iter().cycle().take(80) {
            let scores: Vec<_> =
                (0..block.scores.lanes).map(|_| rng.random_range(range.clone())).collect();
            let (start, tag) = (bench.cycle(), rng.random_range(0..4));
            let taken =
                bench.set_lanes("scores_values", &scores).set("scores_tag", tag).send("scores");
            bench.wait_for("result_valid", 1);
            assert_eq!((taken - start, bench.cycle() - start), (block.intake(), block.latency()));
            let expected = normalize(&scores, block.bits);
            assert_eq!(
                (bench.get("result_empty") == 1, bench.get("result_tag")),
                (expected.is_none(), tag)
            );
            assert_eq!(
                bench.get_lanes("result_beliefs"),
                lanes(expected.unwrap_or(vec![0; scores.len()]))
            );
            bench.tick();
        }
    });
}

#[test]
fn the_divider_takes_a_new_division_every_cycle() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (divisor_bits, quotient_bits) in [(1, 1), (5, 3), (29, 16)] {
        let mut bench = Bench::of(&divider::build(divisor_bits, quotient_bits).unwrap());
        let mut quotients = Vec::new();
        for cycle in 0..300usize {
            let divisor = rng.random_range(1..1usize << divisor_bits);
            let dividend = rng.random_range(0..divisor << quotient_bits);
            quotients.push(dividend / divisor);
            let due = cycle.checked_sub(quotient_bits as usize).map(|cycle| quotients[cycle]);
            assert_eq!((bench.get("quotient_valid") == 1).then(|| bench.get("quotient")), due);
            bench.set("dividend", dividend).set("divisor", divisor).pulse("valid");
        }
    }
}
