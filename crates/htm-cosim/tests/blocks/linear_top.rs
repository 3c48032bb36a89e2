use htm_blocks::Variant;
use htm_blocks::zeta::{Block, Sizes, pcw};

use crate::bench::{Bench, preset_with};

/// One window with four groups in two words, two classes, and weights that saturate at 31.
const SMALL: &str = "L.window.size=16 L.window.stride=16 L.groups.count=4 top.parallel_groups=2 \
                     classes=2 top.weight_bits=6 top.epochs=2 top.step_halvings=1";
const STRENGTHS: [i64; 4] = [15, 0, 3, 7];

/// Offers the image and serves its activations until it is taken. Gives the cycles.
fn present(bench: &mut Bench) -> usize {
    let start = bench.set("matched_valid", 1).cycle();
    while bench.get("matched_ready") == 0 {
        let (read, word) = (bench.get("matched_read") == 1, bench.get("matched_word"));
        assert!(bench.tick().cycle() < start + 100);
        if read {
            bench.set_lanes("matched_activations", &STRENGTHS[2 * word..][..2]);
        }
    }
    bench.cycle() - start
}

#[test]
fn weights_start_at_zero_step_by_the_epoch_and_saturate() {
    let config = preset_with("usps-best", SMALL);
    let sizes = &Sizes::new(&config, Variant::Learning);
    let mut bench = Bench::new(sizes, Block::Pcw);
    bench.set("mode_learning_top", 1).set("scores_ready", 1).set("matched_tag", 1);
    for (epoch, weights) in [[30, 0, 6, 14], [31, 0, 9, 21]].into_iter().enumerate() {
        assert!(present(bench.set("mode_epoch", epoch)) < pcw::longest_training_interval(sizes));
        bench.tick().set("matched_valid", 0).set("top_count", 4);
        assert_eq!(bench.read_table("top_weights", 4), weights.map(|w| [-w, w]).concat());
    }
    assert_eq!(present(bench.set("mode_learning_top", 0)), pcw::latency(sizes));
    let score = 15 * 31 + 3 * 9 + 7 * 21;
    assert_eq!(bench.get_lanes("scores_values"), [-score, score]);
}

#[test]
fn the_buffer_turns_costs_into_strengths_word_by_word() {
    let config = preset_with("usps-best", SMALL);
    let mut bench = Bench::new(&Sizes::new(&config, Variant::Learning), Block::ActivationBuffer);
    bench.pulse("image_start").set_lanes("belief_costs", &STRENGTHS.map(|strength| 15 - strength));
    assert_eq!(bench.pulse("belief_valid").get("matched_valid"), 1);
    for (word, strengths) in STRENGTHS.chunks(2).enumerate() {
        bench.set("matched_word", word).pulse("matched_read");
        assert_eq!(bench.get_lanes("matched_activations"), strengths);
    }
    assert_eq!([bench.get("top_count"), bench.pulse("verdict_insert").get("top_count")], [0, 4]);
}
