//! The designs that a search considers.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use htm_blocks::Variant;
use htm_config::{Config, TopKind, ZetaConfig};
use rayon::prelude::*;

use crate::Parallelism;

/// The most capacities in one search. Each takes one training run.
pub const MAX_CAPACITIES: usize = 1024;

/// The keys that change results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capacity {
    /// `levels.0.columns.capacity`.
    pub columns: usize,
    /// `levels.0.groups.count`.
    pub groups: usize,
    /// `top.capacity`; 0 for a linear top.
    pub top_columns: usize,
}

impl Capacity {
    /// That of a config.
    pub fn of(config: &ZetaConfig) -> Capacity {
        let level = &config.levels[0];
        Capacity {
            columns: level.columns.capacity,
            groups: level.groups.count,
            top_columns: config.top.capacity,
        }
    }

    fn sizes(self) -> [usize; 3] {
        [self.columns, self.groups, self.top_columns]
    }

    /// A serial config of this capacity, whose groups can hold the same share of the columns.
    fn applied_to(self, base: &ZetaConfig) -> Result<ZetaConfig> {
        let (mut config, given) = (Parallelism::SERIAL.applied_to(base), Capacity::of(base));
        config.description = format!("Found by htmgen explore, starting from {}", base.name);
        config.top.capacity = self.top_columns;
        let level = &mut config.levels[0];
        (level.columns.capacity, level.groups.count) = (self.columns, self.groups);
        let room = (level.groups.max_size * given.groups).saturating_mul(self.columns);
        let size = room.div_ceil(given.columns.saturating_mul(self.groups).max(1));
        let size = size.min(self.columns).max(1);
        level.groups.min_size = level.groups.min_size * size / level.groups.max_size;
        level.groups.max_size = size;
        config.validate().with_context(|| {
            let Capacity { columns, groups, top_columns } = self;
            format!("{columns} columns, {groups} groups and {top_columns} top columns")
        })?;
        Ok(config)
    }
}

/// One legal design.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// Its capacity and parallelism, fit for a file name.
    pub name: String,
    /// Its config.
    pub config: Config,
    /// What decides its accuracy.
    pub capacity: Capacity,
}

impl Candidate {
    pub(crate) fn new(config: ZetaConfig) -> Candidate {
        let capacity @ Capacity { columns: c, groups: g, .. } = Capacity::of(&config);
        let Parallelism { columns, upper_columns, matches, scores, pixels, result_bytes } =
            Parallelism::of(&config);
        let upper =
            if config.levels.len() > 1 { format!("+{upper_columns}") } else { String::new() };
        let t = config.top_capacity();
        let name =
            format!("c{c}-g{g}-t{t}-p{columns}{upper}.{matches}.{scores}-b{pixels}.{result_bytes}");
        Candidate { name, config: Config::Zeta(config), capacity }
    }
}

/// The capacities to try: every combination of three lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space {
    /// The level's columns.
    pub columns: Vec<usize>,
    /// Temporal groups.
    pub groups: Vec<usize>,
    /// Top columns.
    pub top_columns: Vec<usize>,
}

impl Space {
    /// A config's own sizes, their halvings, and the doubles of those that are still small.
    pub fn around(base: &ZetaConfig) -> Space {
        let sizes = |given: usize, halvings, least, most| {
            let smaller = (1..=halvings).map(|times: u32| given >> times);
            let smaller = smaller.filter(|&size| size >= least);
            smaller
                .chain([given])
                .chain((1..=most).contains(&(2 * given)).then_some(2 * given))
                .collect()
        };
        let given = Capacity::of(base);
        Space {
            columns: sizes(given.columns, 3, 8, 256),
            groups: sizes(given.groups, 1, 4, 16),
            top_columns: sizes(given.top_columns, 3, base.classes, 2048),
        }
    }

    /// Each legal capacity at each rung of its [ladder](Parallelism::ladder), and `base` itself
    /// if its capacity is among them.
    pub fn candidates(
        &self,
        base: &Config,
        variant: Variant,
        most_cycles: Option<f64>,
    ) -> Result<Vec<Candidate>> {
        let base = base.zeta()?;
        let configs = self.legal_configs(base)?;
        let each = configs.par_iter().flat_map_iter(|config| {
            let is_given = Capacity::of(config) == Capacity::of(base);
            let ladder = Parallelism::ladder(config, variant, most_cycles).into_iter();
            let settings = ladder.chain(is_given.then(|| Parallelism::of(base)));
            let settings = settings.collect::<BTreeSet<_>>().into_iter();
            settings.map(|setting| Candidate::new(setting.applied_to(config)))
        });
        Ok(each.collect())
    }

    /// Some pairs, such as more groups than columns, make no core. A size that the user chose,
    /// and that makes none with any other, is a mistake.
    fn legal_configs(&self, base: &ZetaConfig) -> Result<Vec<ZetaConfig>> {
        ensure!(
            base.top.kind != TopKind::Linear || self.top_columns == [0],
            "a linear top has a column for each window and group; give --groups, not --top-columns"
        );
        let lists = [&self.columns, &self.groups, &self.top_columns];
        let [all_columns, all_groups, tops] = lists.map(|list| BTreeSet::from_iter(list.clone()));
        let count = all_columns.len().saturating_mul(all_groups.len()).saturating_mul(tops.len());
        ensure!(
            (1..=MAX_CAPACITIES).contains(&count),
            "the sizes make {count} capacities, and a search takes 1 to {MAX_CAPACITIES}"
        );
        let (mut legal, mut illegal) = (Vec::new(), Vec::new());
        for &columns in &all_columns {
            for &groups in &all_groups {
                for &top_columns in &tops {
                    let capacity = Capacity { columns, groups, top_columns };
                    match capacity.applied_to(base) {
                        Ok(config) => legal.push(config),
                        Err(error) => illegal.push((capacity, error)),
                    }
                }
            }
        }
        let around = Space::around(base);
        let usual = [around.columns, around.groups, around.top_columns];
        for (capacity, error) in illegal {
            let is_mistake = capacity.sizes().into_iter().enumerate().any(|(key, size)| {
                let is_used = legal.iter().any(|other| Capacity::of(other).sizes()[key] == size);
                !is_used && !usual[key].contains(&size)
            });
            if is_mistake || legal.is_empty() {
                return Err(error);
            }
        }
        Ok(legal)
    }
}
