//! One unsupervised level: its blocks wired together, and its tables.

use anyhow::Result;
use htm_config::{Image, Level};

use super::belief::{self, Beliefs};
use super::column_memory::ColumnMemory;
use super::grouping::{self, Grouping};
use super::pcg;
use super::tam::{Tam, pair_count};
use super::window::{Translation, Windows, element_range};
use crate::table::{Table, TableReader};

/// A level whose one node serves every window.
#[derive(Clone, Debug)]
pub(super) struct SharedLevel {
    config: Level,
    windows: Windows,
    memory: ColumnMemory,
    seen: Vec<u32>,
    tam: Tam,
    group_of: Vec<u8>,
    penalties: Vec<u32>,
}

impl SharedLevel {
    pub fn new(image: &Image, config: &Level) -> Self {
        Self {
            config: config.clone(),
            windows: Windows::new(image, config),
            memory: ColumnMemory::new(image, config),
            seen: Vec::new(),
            tam: Tam::new(&config.tam, 0),
            group_of: Vec::new(),
            penalties: Vec::new(),
        }
    }

    pub fn learn_columns(&mut self, pixels: &[u8]) {
        for window in self.windows.scan(pixels).chunks_exact(self.config.elements()) {
            self.memory.learn(window);
        }
        let columns = self.memory.count();
        self.seen.resize(columns, 0);
        self.tam.grow(columns);
        self.group_of.resize(columns, 0);
        self.penalties.resize(columns, 0);
    }

    pub fn learn_tam(&mut self, pixels: &[u8]) -> u64 {
        let scan = self.windows.scan(pixels);
        let windows = scan.chunks_exact(self.config.elements());
        let winners: Vec<_> =
            windows.filter_map(|window| Some(self.memory.nearest(window)?.column)).collect();
        pcg::count_wins(&mut self.seen, &winners, &self.config.pcg);
        self.tam.learn(&winners, self.windows.scan_width())
    }

    pub fn group(&mut self) -> Grouping {
        let grouping = grouping::group(&self.tam, &self.config.groups);
        self.group_of.clone_from(&grouping.group_of);
        self.penalties = pcg::penalties(&self.seen, &self.group_of, &self.config.pcg);
        grouping
    }

    pub fn beliefs(&self, pixels: &[u8], translation: Translation) -> Beliefs {
        let windows = self.windows.strided(pixels, translation);
        belief::beliefs(&self.config, &self.memory, &self.group_of, &self.penalties, &windows)
    }

    pub fn tables(&self) -> Vec<Table> {
        let elements = self.config.elements();
        vec![
            Table::new("level0.column_count", 1, [self.memory.count() as i32]),
            Table::new("level0.centres", elements, self.memory.centres()),
            Table::new("level0.fractions", elements, self.memory.fractions()),
            Table::new("level0.seen", 1, self.seen.iter().map(|&count| count as i32)),
            Table::new("level0.tam", 1, self.tam.counts().iter().map(|&count| count.into())),
            Table::new("level0.groups", 1, self.group_of.iter().map(|&group| group.into())),
            Table::new("level0.penalties", 1, self.penalties.iter().map(|&cost| cost as i32)),
        ]
    }

    pub fn from_tables(image: &Image, config: &Level, tables: &mut TableReader) -> Result<Self> {
        let mut level = Self::new(image, config);
        let unsigned = |bits: u32| 0..=(1 << bits) - 1;
        let (elements, (low, high)) =
            (config.elements(), element_range(image, config).into_inner());

        let count = tables.take_count("level0.column_count", config.columns.capacity)?;
        let centres = tables.take("level0.centres", count, elements, low.into()..=high.into())?;
        let legal = unsigned(config.columns.fraction_bits);
        let fractions = tables.take("level0.fractions", count, elements, legal)?;
        for (centre, fraction) in centres.chunks(elements).zip(fractions.chunks(elements)) {
            level.memory.push(centre.iter().copied().zip(fraction.iter().copied()));
        }
        let seen = tables.take("level0.seen", count, 1, unsigned(config.pcg.seen_bits))?;
        level.seen = seen.iter().map(|&count| count as u32).collect();
        let tam =
            tables.take("level0.tam", pair_count(count), 1, unsigned(config.tam.count_bits))?;
        level.tam = Tam::from_counts(&config.tam, count, tam.iter().map(|&n| n as u16).collect());
        let groups = tables.take("level0.groups", count, 1, 0..=config.groups.count as i32 - 1)?;
        level.group_of = groups.iter().map(|&group| group as u8).collect();
        let legal = 0..=pcg::max_penalty(&config.pcg) as i32;
        let penalties = tables.take("level0.penalties", count, 1, legal)?;
        level.penalties = penalties.iter().map(|&cost| cost as u32).collect();
        Ok(level)
    }
}
