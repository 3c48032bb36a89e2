use htm_budget::liberty::SramMacro;
use htm_budget::packing::{Shape, pack_macros};
use htm_budget::{Target, Tech};

const FLIP_FLOP_UM2: f64 = 49.0;

fn ihp_macros() -> Vec<SramMacro> {
    let Target::Cells(cells) = Tech::load("sg13g2").unwrap().target else { panic!("not cells") };
    cells.macros
}

fn ram(words: usize, banks: usize, row_bits: usize) -> Shape {
    Shape { words, banks, row_bits, is_single_port: true }
}

/// The words and bits of each macro.
fn sizes(shape: Shape, macros: &[SramMacro]) -> Vec<(usize, usize)> {
    let packing = pack_macros(shape, macros, FLIP_FLOP_UM2);
    packing.iter().flat_map(|p| p.macros()).map(|sram| (sram.words, sram.bits)).collect()
}

#[test]
fn takes_the_smallest_tiling() {
    let macros = ihp_macros();
    assert_eq!(sizes(ram(1024, 8, 8), &macros), [(1024, 64)]);
    assert_eq!(sizes(ram(2100, 1, 64), &macros), [(2048, 64), (64, 64)]);
    assert_eq!(sizes(ram(9, 1, 8), &macros), []);
    assert_eq!(sizes(Shape { is_single_port: false, ..ram(1024, 1, 64) }, &macros), []);
}

#[test]
fn every_bit_is_held_and_banks_share_a_macro_only_through_its_mask() {
    for granule in [1, 8, 64] {
        let mut macros = ihp_macros();
        macros.iter_mut().for_each(|sram| sram.mask_bits = (sram.bits / granule).max(1));
        for shape in [ram(300, 7, 5), ram(5000, 3, 70), ram(64, 16, 12), ram(33_000, 1, 8)] {
            let mut next_bit = 0;
            for column in pack_macros(shape, &macros, FLIP_FLOP_UM2).unwrap().columns {
                assert_eq!(column.first_bit, next_bit);
                next_bit += column.bits;
                let mut words = 0;
                for sram in column.stack {
                    assert!(words % sram.words == 0 && column.bits <= sram.bits);
                    words += sram.words;
                    let is_border =
                        |bit: &usize| (column.first_bit + bit).is_multiple_of(shape.row_bits);
                    let granule = sram.bits.div_ceil(sram.mask_bits);
                    assert!((1..column.bits).filter(is_border).all(|bit| bit % granule == 0));
                }
                assert!(words >= shape.words);
            }
            assert_eq!(next_bit, shape.word_bits());
        }
    }
}
