//! Columns that hold one temporal group for each child, and how well the children's beliefs fit.

use anyhow::Result;
use fearless_simd::{Simd, dispatch, prelude::*, u8x16, u8x64};
use htm_config::Level;

use super::belief::max_cost;
use crate::lanes::{ByteAdder, LANES, Row};
use crate::table::{Table, TableReader};

/// The costs that one byte shuffle can look up.
const PAGE: usize = 16;

/// The columns of an upper node or of the top node.
#[derive(Clone, Debug)]
pub struct GroupColumns {
    windows: usize,
    groups: usize,
    count: usize,
    /// For each block of 64 columns, a row of group indices for each window.
    rows: Vec<Row>,
    adder: ByteAdder,
}

impl GroupColumns {
    /// An empty memory over so many `windows` of the level `below`.
    pub fn new(windows: usize, below: &Level) -> Self {
        let adder = ByteAdder::new(max_cost(below));
        Self { windows, groups: below.groups.count, count: 0, rows: Vec::new(), adder }
    }

    /// The columns in use.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Appends a column: the winning group of each window.
    pub fn push(&mut self, winners: &[u8]) {
        assert_eq!(winners.len(), self.windows, "a column has one group a window");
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

    pub(super) fn table(&self, name: &str) -> Table {
        let groups = (0..self.count).flat_map(|column| self.column(column));
        Table::new(name, self.windows, groups.map(i32::from))
    }

    pub(super) fn read(
        &mut self,
        name: &str,
        count: usize,
        tables: &mut TableReader,
    ) -> Result<()> {
        let groups = tables.take(name, count, self.windows, 0..=self.groups as i32 - 1)?;
        for column in groups.chunks(self.windows) {
            self.push(&column.iter().map(|&group| group as u8).collect::<Vec<_>>());
        }
        Ok(())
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
