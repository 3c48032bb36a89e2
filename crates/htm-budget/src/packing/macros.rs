//! Tiles a memory with SRAM macros.

use std::collections::BTreeMap;

use super::Shape;
use crate::liberty::SramMacro;

/// A stored bit, with its hold and read multiplexers, in flip-flop areas. The choice of macros
/// rests on the library alone, so that estimate and synthesis make the same one.
const STORED_BIT: f64 = 1.65;
/// One more input to a read multiplexer, in flip-flop areas.
const MUX_INPUT: f64 = 0.3;

/// Macros side by side, which together hold every bit of a word.
#[derive(Clone, Debug, PartialEq)]
pub struct MacroPacking<'a> {
    /// From bit 0 up.
    pub columns: Vec<Column<'a>>,
}

/// Macros of one width, which hold the same bits of every word. They may span several banks, whose
/// borders then fall between the bits of the macros' mask.
#[derive(Clone, Debug, PartialEq)]
pub struct Column<'a> {
    /// The word's bit that is bit 0 of these macros.
    pub first_bit: usize,
    /// Bits held; any further bits of the macros are unused.
    pub bits: usize,
    /// From address 0 up. Each starts at a multiple of its own words, a power of two.
    pub stack: Vec<&'a SramMacro>,
}

impl<'a> MacroPacking<'a> {
    /// Every macro instance.
    pub fn macros(&self) -> impl Iterator<Item = &'a SramMacro> {
        self.columns.iter().flat_map(|column| column.stack.iter().copied())
    }

    /// The area of the macros alone.
    pub fn area_um2(&self) -> f64 {
        self.macros().map(|sram| sram.area_um2).sum()
    }
}

/// The tiling of least area, or `None` for flip-flops: when they are smaller, and for every
/// register file. `flip_flop_um2` is the area of [`Library::flip_flop`](crate::liberty::Library).
pub fn pack_macros(
    shape: Shape,
    macros: &[SramMacro],
    flip_flop_um2: f64,
) -> Option<MacroPacking<'_>> {
    if !shape.is_single_port || macros.is_empty() {
        return None;
    }
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for sram in macros {
        families.entry((sram.bits, sram.mask_bits)).or_default().push(sram);
    }
    let stacks: Vec<_> = families
        .iter()
        .map(|(&(bits, _), family)| {
            least_stack(shape.words, family, bits as f64 * MUX_INPUT * flip_flop_um2)
        })
        .collect();

    // From the top bit down: the least area that holds the rest of the word, and its first column.
    let word_bits = shape.word_bits();
    let mut rest = vec![(0.0, 0, 0); word_bits + 1];
    for bit in (0..word_bits).rev() {
        let choices = stacks.iter().enumerate().map(|(index, (area, stack))| {
            let bits = reach(shape, bit, stack[0]);
            (area + rest[bit + bits].0, index, bits)
        });
        rest[bit] = choices.min_by(|a, b| a.0.total_cmp(&b.0))?;
    }
    let as_flip_flops = (shape.bits() + word_bits as u64) as f64 * STORED_BIT * flip_flop_um2;
    if as_flip_flops <= rest[0].0 {
        return None;
    }
    let (mut columns, mut first_bit) = (Vec::new(), 0);
    while first_bit < word_bits {
        let (_, index, bits) = rest[first_bit];
        columns.push(Column { first_bit, bits, stack: stacks[index].1.clone() });
        first_bit += bits;
    }
    Some(MacroPacking { columns })
}

/// The macros, deepest first, that hold `words` in least area; `joint` is the cost of each after
/// the first.
fn least_stack<'a>(
    words: usize,
    family: &[&'a SramMacro],
    joint: f64,
) -> (f64, Vec<&'a SramMacro>) {
    let mut best = (f64::INFINITY, Vec::new());
    for &sram in family {
        let cost = |count: usize| count as f64 * (sram.area_um2 + joint);
        let (full, left) = (words / sram.words, words % sram.words);
        let count = words.div_ceil(sram.words);
        if cost(count) - joint < best.0 {
            best = (cost(count) - joint, vec![sram; count]);
        }
        if full > 0 && left > 0 && cost(full) < best.0 {
            let shallower: Vec<_> =
                family.iter().copied().filter(|other| other.words < sram.words).collect();
            let (area, tail) = least_stack(left, &shallower, joint);
            if cost(full) + area < best.0 {
                best = (cost(full) + area, [vec![sram; full], tail].concat());
            }
        }
    }
    best
}

/// Bits from `first_bit` up that one macro can hold: up to a bank border that its mask cannot draw.
fn reach(shape: Shape, first_bit: usize, sram: &SramMacro) -> usize {
    let most = sram.bits.min(shape.word_bits() - first_bit);
    let granule = sram.bits.div_ceil(sram.mask_bits);
    let mut borders = (shape.row_bits - first_bit % shape.row_bits..most).step_by(shape.row_bits);
    borders.find(|border| border % granule != 0).unwrap_or(most)
}
