use htm_blocks::Variant;
use htm_blocks::zeta::{Block, Sizes};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::bench::{Bench, lanes, preset_with, random_bytes};

const HORIZONTAL: [(i32, i32); 9] =
    [(-1, -1), (-1, 0), (-1, 1), (0, 1), (0, 0), (0, -1), (1, -1), (1, 0), (1, 1)];

/// The sixteen 4x4 patches of a 16x16 image, moved.
fn patches(pixels: &[u8], (down, right): (i32, i32)) -> Vec<i64> {
    let pixel = |at: i32| {
        let (node, element) = (at / 16, at % 16);
        let (y, x) = (node / 4 * 4 + element / 4 + down, node % 4 * 4 + element % 4 + right);
        let inside = (0..16).contains(&y) && (0..16).contains(&x);
        if inside { pixels[(16 * y + x) as usize] } else { 0 }
    };
    lanes((0..256).map(pixel))
}

/// What the nodes are offered for one image, move by move.
fn moves_of(bench: &mut Bench, pixels: &[u8]) -> Vec<Vec<i64>> {
    bench.set_lanes("frame_pixels", &lanes(pixels.to_vec())).set("frame_valid", 1);
    let (mut moves, start) = (Vec::new(), bench.cycle());
    while bench.cycle() == start || bench.get("busy") == 1 {
        if bench.get("window_valid") == 1 {
            moves.push(bench.get_lanes("window_elements"));
        }
        let taken = bench.get("frame_ready") == 1;
        bench.tick();
        if taken {
            bench.set("frame_valid", 0);
        }
    }
    moves
}

#[test]
fn columns_see_one_zigzag_the_tam_both_and_inference_none() {
    let config = preset_with("thesis-4level-small", "");
    let mut bench = Bench::new(&Sizes::new(&config, Variant::Learning), Block::Window);
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let both = [HORIZONTAL, HORIZONTAL.map(|(down, right)| (right, down))].concat();
    bench.set("window_ready", 1);
    for (dense, tam, moves) in [(1, 0, &HORIZONTAL[..]), (1, 1, &both), (0, 0, &[(0, 0)])] {
        bench.set("mode_dense", dense).set("mode_learning_tam", tam).pulse("mode_start");
        for _ in 0..2 {
            let pixels = random_bytes(rng, 256, 16);
            let expected: Vec<_> = moves.iter().map(|&step| patches(&pixels, step)).collect();
            assert_eq!(moves_of(&mut bench, &pixels), expected);
        }
    }
}

#[test]
fn an_upper_node_gets_its_four_children_in_raster_order() {
    let config = preset_with("thesis-4level-small", "");
    let mut bench = Bench::new(&Sizes::new(&config, Variant::Learning).at(1), Block::Window);
    let children = bench.set_lanes("evidence_winners", &lanes(0..16)).get_lanes("window_elements");
    assert_eq!(children, [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15]);
}
