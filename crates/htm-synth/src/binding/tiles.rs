//! A large memory of flip-flops, as copies of a small tile, so that Yosys maps only the tile.

use netlist::{CLOCK, index_bits};
use netlist_verilog::MemoryWrapper;

use super::{Slice, address_bits, module, part, select, write_data};
use crate::sources::Source;

const TILE_BITS: usize = 2048;
const TILE_WORDS: usize = 64;

/// The tiles and then the wrapper, or nothing if the memory is no larger than a tile.
pub(super) fn bind(prefix: &str, wrapper: &MemoryWrapper) -> Vec<Source> {
    let MemoryWrapper { depth, banks, row_bits, is_single_port, .. } = *wrapper;
    if depth * banks * row_bits <= TILE_BITS {
        return Vec::new();
    }
    let read_address = if is_single_port { "address_i" } else { "read_address_i" };
    let slice_bits = address_bits(wrapper).min(index_bits(TILE_WORDS) as usize);
    let widest = TILE_BITS / depth.min(TILE_WORDS);
    let last_bit = banks * row_bits - 1;
    let (mut tiles, mut body) = (Vec::<Source>::new(), format!("  wire [{last_bit}:0] word;\n"));
    for (bank, offset) in
        (0..banks).flat_map(|b| (0..row_bits).step_by(widest).map(move |o| (b, o)))
    {
        let (low, bits) = (bank * row_bits + offset, widest.min(row_bits - offset));
        let slices = (0..depth).step_by(TILE_WORDS).map(|first| Slice {
            first,
            bits: slice_bits,
            output: format!("bit{low}_word{first}"),
        });
        let slices: Vec<_> = slices.collect();
        for slice in &slices {
            let (words, output) = (TILE_WORDS.min(depth - slice.first), &slice.output);
            let name = format!("{prefix}_tile_{words}x{bits}");
            let address = |vector| part(vector, 0, index_bits(words) as usize);
            body += &format!(
                "\n  wire [{}:0] {output};\n  {name} tile_{output} (\n    \
                 {CLOCK}, {}, write_enable_i[{bank}]{}, {}, {}, {output}\n  );\n",
                bits - 1,
                address("address_i"),
                slice.and_is_addressed(wrapper),
                write_data(wrapper, low, bits),
                address(read_address),
            );
            if tiles.iter().all(|tile| tile.name != name) {
                tiles.push(tile(name, words, bits));
            }
        }
        body +=
            &format!("  assign {} = {};\n", part("word", low, bits), select(&slices, read_address));
    }
    body += &match is_single_port {
        true => format!(
            "\n  reg [{last_bit}:0] word_q;\n  \
             always @(posedge {CLOCK}) if (reading) word_q <= word;\n  \
             assign read_data_o = word_q;\n"
        ),
        false => "\n  assign read_data_o = word;\n".to_owned(),
    };
    let text = module(wrapper, "A memory made of tiles of flip-flops.", &body);
    let mut whole = Source::memory(&wrapper.name, text);
    whole.children = tiles.iter().map(|tile| tile.name.clone()).collect();
    tiles.push(whole);
    tiles
}

/// A register file of one bank.
fn tile(name: String, depth: usize, row_bits: usize) -> Source {
    let (is_single_port, banks, shares_write_data) = (false, 1, false);
    let tile = MemoryWrapper { name, is_single_port, depth, banks, row_bits, shares_write_data };
    Source::memory(&tile.name, tile.verilog())
}
