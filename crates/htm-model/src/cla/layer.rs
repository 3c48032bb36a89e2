//! A layer: a pooler, its memory, and the ring of its past columns.

use anyhow::{Result, ensure};
use htm_config::ClaConfig;

use super::history::History;
use super::memory::Memory;
use super::pooler::Pooler;
use super::random::Random;
use super::step::{ActiveColumn, column_table, take_columns};
use crate::Table;
use crate::table::TableReader;

#[derive(Clone, Debug)]
pub(super) struct Layer {
    index: usize,
    pooler: Pooler,
    pub memory: Memory,
    ring: Vec<Vec<ActiveColumn>>,
    /// The set input bits of this step.
    pub set_inputs: Vec<usize>,
    active: Vec<u16>,
}

impl Layer {
    pub fn new(core: &ClaConfig, index: usize) -> Self {
        let config = &core.layers[index];
        let random = |offset| Random(core.generator_start(2 * index as u32 + offset));
        Self {
            index,
            pooler: Pooler::new(config.pooler, core.layer_input_bits(index), random(0)),
            memory: Memory::new(config, random(1)),
            ring: vec![Vec::new(); core.column_ring_rows()],
            set_inputs: Vec::new(),
            active: Vec::new(),
        }
    }

    /// Gathers the input of a layer above the first, from those that have taken this step.
    pub fn listen(&mut self, core: &ClaConfig, below: &[Layer], history: &History) {
        let sources = core.layers[self.index].sources();
        let [field_bits, column_bits, _] = core.layer_input_parts(self.index);
        self.set_inputs.clear();
        if sources.fields {
            self.set_inputs.extend(&below[0].set_inputs);
        }
        if let Some(source) = sources.columns {
            let columns = below[source].columns(history, 0).iter();
            self.set_inputs.extend(columns.map(|it| field_bits + usize::from(it.column)));
        }
        if let Some(source) = sources.predicted_cells {
            let (first, cells) = (field_bits + column_bits, core.layers[source].memory.cells);
            let predicted = below[source].columns(history, 0).iter().filter(|it| !it.bursting);
            self.set_inputs.extend(predicted.map(|it| first + it.winner_cell(cells)));
        }
    }

    /// Takes a step on `set_inputs`. Gives the reconstruction, if the config asks for one.
    pub fn step(&mut self, history: &History, reset: bool, learns: bool) -> Option<Vec<bool>> {
        let matches = self.memory.begin_step(reset);
        self.pooler.activate(&self.set_inputs, matches.predicted(), reset, &mut self.active);
        let reconstruction = self.pooler.reconstruct(&self.active);
        if learns {
            self.pooler.learn(&self.set_inputs, &self.active);
        }
        let row = history.row(0, self.ring.len());
        self.memory.step(&matches, &self.active, learns).clone_into(&mut self.ring[row]);
        reconstruction
    }

    /// The active columns of that many steps ago.
    pub fn columns(&self, history: &History, ago: usize) -> &[ActiveColumn] {
        &self.ring[history.row(ago, self.ring.len())]
    }

    /// The start of its tables' names, and the name of the ring if that is part of the state.
    fn names(&self, core: &ClaConfig) -> (String, Option<String>) {
        let prefix = format!("layer{}", self.index);
        let ring =
            if self.index == 0 { "history.columns".into() } else { format!("{prefix}.history") };
        let readers =
            [core.predictor.as_ref().map(|it| it.layer), core.classifier.map(|it| it.layer)];
        let is_kept = self.ring.len() > 1 && readers.contains(&Some(self.index));
        (prefix, is_kept.then_some(ring))
    }

    pub fn write(&self, core: &ClaConfig, tables: &mut Vec<Table>) {
        let ((prefix, ring), ranks) = (self.names(core), core.layers[self.index].pooler.active);
        tables.extend(ring.map(|name| column_table(&name, &self.ring, ranks)));
        let generators = [self.pooler.random, self.memory.random].map(Random::halves);
        tables.push(Table::of(&format!("{prefix}.random"), 2, generators.as_flattened()));
        self.pooler.write(&prefix, tables);
        self.memory.write(&prefix, tables);
    }

    /// Fills a new layer.
    pub fn read(&mut self, core: &ClaConfig, reader: &mut TableReader) -> Result<()> {
        let (prefix, ring) = self.names(core);
        if let Some(name) = ring {
            self.ring = take_columns(reader, &name, self.ring.len(), &core.layers[self.index])?;
        }
        let generators = reader.take_records(&format!("{prefix}.random"), 2, [0xffff; 2])?;
        ensure!(!generators.contains(&[0, 0]), "table {prefix}.random has a generator stuck at 0");
        self.pooler.random = Random::from_halves(generators[0]);
        self.memory.random = Random::from_halves(generators[1]);
        self.pooler.read(&prefix, reader)?;
        self.memory.read(&prefix, reader)
    }
}
