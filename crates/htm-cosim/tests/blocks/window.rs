use htm_blocks::zeta::{Block, window};
use htm_model::zeta::window::{TRANSLATIONS, UNMOVED, Windows};

use crate::bench::{Bench, for_each_shape, lanes, random_bytes};

#[test]
fn windows_match_when_dense_strided_and_moved() {
    for_each_shape(|sizes, rng| {
        let image = sizes.config.image;
        let model = Windows::new(&image, sizes.level);
        let mut bench = Bench::new(sizes, Block::Window);
        let mut check = |bench: &mut Bench, expected: &dyn Fn(&[u8]) -> Vec<i16>| {
            let pixels = random_bytes(rng, image.pixels(), 256);
            bench.set_lanes(
                "frame_pixels",
                &lanes(pixels.iter().map(|p| p >> (8 - image.pixel_bits))),
            );
            let (mut elements, start) = (Vec::new(), bench.set("frame_valid", 1).cycle());
            while bench.cycle() == start || bench.get("busy") == 1 {
                if bench.get("window_valid") == 1 {
                    assert_eq!(
                        bench.get("window_first") == 1,
                        bench.cycle() == start + window::LATENCY
                    );
                    elements.extend(bench.get_lanes("window_elements"));
                }
                let taken = bench.get("frame_ready") == 1;
                bench.tick();
                if taken {
                    bench.set("frame_valid", 0);
                }
            }
            assert_eq!(elements, lanes(expected(&pixels)));
        };
        check(bench.set("window_ready", 1), &|pixels| model.strided(pixels, UNMOVED));
        check(bench.set("mode_dense", 1), &|pixels| model.scan(pixels));
        bench
            .set("mode_dense", 0)
            .set("mode_learning_top", 1)
            .set("mode_epoch", 2)
            .pulse("mode_start");
        for pattern in 0..6 {
            check(&mut bench, &|pixels| model.strided(pixels, TRANSLATIONS[(pattern + 2) % 5]));
        }
    });
}
