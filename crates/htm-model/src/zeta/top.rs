//! The supervised node, of any kind: its blocks wired together, and its tables.

use anyhow::{Result, ensure};
use htm_config::{TopKind, ZetaConfig};

use super::belief::{Beliefs, max_cost};
use super::nearest::NearestTop;
use super::pcw::Pcw;
use super::top_columns::TopColumns;
use crate::table::{Table, TableReader};

/// What one labelled image did to the top node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TopStep {
    /// Weights or counts were updated.
    pub refined: bool,
    /// The image became a top column.
    pub inserted: bool,
}

#[derive(Clone, Debug)]
enum Kind {
    Columns(TopColumns, Pcw),
    Linear(Pcw),
    Nearest(NearestTop),
}

#[derive(Clone, Debug)]
pub(super) struct TopNode {
    kind: Kind,
    capacity: usize,
    classes: usize,
    max_cost: u8,
}

impl TopNode {
    pub fn new(config: &ZetaConfig) -> Self {
        let pcw = Pcw::new(&config.top, config.classes);
        Self {
            kind: match config.top.kind {
                TopKind::Columns => Kind::Columns(TopColumns::new(config), pcw),
                TopKind::Linear => Kind::Linear(pcw),
                TopKind::Nearest => Kind::Nearest(NearestTop::new(config)),
            },
            capacity: config.top_capacity(),
            classes: config.classes,
            max_cost: max_cost(config.last_level()),
        }
    }

    pub fn count(&self) -> usize {
        match &self.kind {
            Kind::Columns(_, pcw) | Kind::Linear(pcw) => pcw.count(),
            Kind::Nearest(top) => top.count(),
        }
    }

    pub fn scores(&self, beliefs: &Beliefs) -> Vec<i64> {
        let inputs = self.inputs(beliefs);
        match &self.kind {
            Kind::Columns(_, pcw) | Kind::Linear(pcw) => pcw.scores(&inputs),
            Kind::Nearest(top) => top.scores(&inputs),
        }
    }

    pub fn learn(&mut self, beliefs: &Beliefs, label: usize, epoch: usize) -> TopStep {
        let inputs = self.inputs(beliefs);
        match &mut self.kind {
            Kind::Columns(columns, pcw) => {
                let scores = pcw.scores(&inputs);
                let refined = pcw.refine(&inputs, &scores, label, epoch);
                let inserted = columns.count() < self.capacity && pcw.wants_column(&scores, label);
                if inserted {
                    columns.push(&beliefs.winners);
                    pcw.push_first(label);
                }
                TopStep { refined, inserted }
            }
            Kind::Linear(pcw) => {
                (pcw.count()..self.capacity).for_each(|_| pcw.push(std::iter::repeat(0)));
                let refined = pcw.refine(&inputs, &pcw.scores(&inputs), label, epoch);
                TopStep { refined, inserted: false }
            }
            Kind::Nearest(top) => TopStep { refined: true, inserted: top.learn(&inputs, label) },
        }
    }

    pub fn tables(&self) -> Vec<Table> {
        let weights = |pcw: &Pcw| {
            let weights = (0..pcw.count()).flat_map(|column| pcw.column(column));
            Table::new("top.weights", self.classes, weights.map(i32::from))
        };
        let mut tables = vec![Table::new("top.column_count", 1, [self.count() as i32])];
        tables.extend(match &self.kind {
            Kind::Columns(columns, pcw) => vec![columns.groups.table("top.columns"), weights(pcw)],
            Kind::Linear(pcw) => vec![weights(pcw)],
            Kind::Nearest(top) => top.tables(),
        });
        tables
    }

    pub fn read(&mut self, config: &ZetaConfig, tables: &mut TableReader) -> Result<()> {
        let (count, all) = (tables.take_count("top.column_count", self.capacity)?, self.capacity);
        let pcw = match &mut self.kind {
            Kind::Columns(columns, pcw) => {
                columns.groups.read("top.columns", count, tables)?;
                pcw
            }
            Kind::Linear(pcw) => {
                let is_legal = count == 0 || count == all;
                ensure!(is_legal, "table top.column_count: {count} is neither 0 nor {all}");
                pcw
            }
            Kind::Nearest(top) => return top.read(count, tables),
        };
        let limit = config.top.max_weight() as i32;
        let weights = tables.take("top.weights", count, self.classes, -limit..=limit)?;
        for column in weights.chunks(self.classes) {
            pcw.push(column.iter().map(|&weight| weight as i16));
        }
        Ok(())
    }

    /// The activations of stored patterns of groups, or else the beliefs' strengths.
    fn inputs(&self, beliefs: &Beliefs) -> Vec<u8> {
        match &self.kind {
            Kind::Columns(columns, _) => columns.activations(&columns.energies(&beliefs.costs)),
            _ => beliefs.costs.iter().map(|cost| self.max_cost.wrapping_sub(*cost)).collect(),
        }
    }
}
