//! The top node's columns: stored patterns of winning groups, and how well an image fits each.

use fearless_simd::{Simd, dispatch, prelude::*, u8x16, u8x64};
use htm_config::ZetaConfig;

use super::belief::max_cost;
use crate::lanes::{ByteAdder, LANES, Row};

/// One octave of activations, in quarters.
const OCTAVE: [u8; 4] = [255, 214, 180, 152];
/// The energy steps after which an activation is 0.
const STEPS: usize = OCTAVE.len() * u8::BITS as usize;
/// The costs that one byte shuffle can look up.
const PAGE: usize = 16;

/// The top columns.
#[derive(Clone, Debug)]
pub struct TopColumns {
    windows: usize,
    groups: usize,
    count: usize,
    /// For each block of 64 columns, a row of group indices for each window.
    rows: Vec<Row>,
    adder: ByteAdder,
    /// Indexed by energy above the least; the last entry is 0.
    activation_of: Vec<u8>,
}

impl TopColumns {
    /// An empty memory.
    pub fn new(config: &ZetaConfig) -> Self {
        let level = &config.levels[0];
        let activations = (0..STEPS).map(|u| OCTAVE[u % 4] >> (u / 4));
        let step = config.top.energy_step as usize;
        Self {
            windows: config.windows(),
            groups: level.groups.count,
            count: 0,
            rows: Vec::new(),
            adder: ByteAdder::new(max_cost(level)),
            activation_of: activations.flat_map(|y| vec![y; step]).chain([0]).collect(),
        }
    }

    /// The columns in use.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Appends a column: the winning group of each window.
    pub fn push(&mut self, winners: &[u8]) {
        assert_eq!(winners.len(), self.windows, "a top column has one group a window");
        let (block, lane) = (self.count / LANES, self.count % LANES);
        self.rows.resize((block + 1) * self.windows, Row::ZERO);
        for (row, &winner) in self.rows[block * self.windows..].iter_mut().zip(winners) {
            row.0[lane] = winner;
        }
        self.count += 1;
    }

    /// The groups stored in one column.
    pub fn column(&self, column: usize) -> impl Iterator<Item = u8> {
        let block = &self.rows[column / LANES * self.windows..][..self.windows];
        block.iter().map(move |row| row.0[column % LANES])
    }

    /// For each column, the summed cost of its groups. `costs` come window after window.
    pub fn energies(&self, costs: &[u8]) -> Vec<u32> {
        assert_eq!(costs.len(), self.windows * self.groups, "every group has a cost");
        let mut energies = vec![0; self.count.next_multiple_of(LANES)];
        for first in (0..self.groups).step_by(PAGE) {
            let mut pages = vec![[0; PAGE]; self.windows];
            for (page, costs) in pages.iter_mut().zip(costs.chunks_exact(self.groups)) {
                match costs[first..].first_chunk() {
                    Some(whole) => *page = *whole,
                    None => page[..self.groups - first].copy_from_slice(&costs[first..]),
                }
            }
            dispatch!(fearless_simd::Level::new(), simd => {
                self.add_page(simd, &pages, first as u8, &mut energies);
            });
        }
        energies.truncate(self.count);
        energies
    }

    /// For each column, 255 at the least energy, halving with every four energy steps above it.
    pub fn activations(&self, energies: &[u32]) -> Vec<u8> {
        let silent = self.activation_of.len() - 1;
        let least = dispatch!(fearless_simd::Level::new(), _simd => {
            energies.iter().copied().fold(u32::MAX, u32::min)
        });
        let table = &self.activation_of[..=silent];
        energies.iter().map(move |energy| table[silent.min((energy - least) as usize)]).collect()
    }

    /// Adds the costs of the 16 groups from `first`, which `pages` holds for each window.
    #[inline(always)]
    fn add_page<S: Simd>(&self, simd: S, pages: &[[u8; PAGE]], first: u8, energies: &mut [u32]) {
        let blocks = self.rows.chunks_exact(self.windows);
        for (rows, energies) in blocks.zip(energies.as_chunks_mut::<LANES>().0) {
            let sums: [u32; LANES] = self.adder.sum(
                simd,
                rows,
                pages,
                #[inline(always)]
                |groups, page| {
                    let page = u8x64::block_splat(u8x16::load_array_ref(simd, page));
                    if self.groups <= PAGE {
                        return page.swizzle_dyn_within_blocks(groups);
                    }
                    let on_page = (groups & 0xf0).simd_eq(first);
                    let costs = page.swizzle_dyn_within_blocks(groups & 0x0f);
                    on_page.select(costs, u8x64::splat(simd, 0))
                },
            );
            for (energy, sum) in energies.iter_mut().zip(&sums) {
                *energy = energy.wrapping_add(*sum);
            }
        }
    }
}
