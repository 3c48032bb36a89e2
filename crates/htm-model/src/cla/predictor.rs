//! Predicts the first field at each horizon.

use htm_config::{ClaConfig, cla};

use super::encoder;
use super::history::History;
use super::layer::Layer;
use super::weights::Weights;

const COLUMNS: usize = 0;
const CELLS: usize = 1;
const INPUTS: usize = 2;

#[derive(Clone, Copy, Debug)]
struct Feature {
    table: usize,
    row: usize,
    shift: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Predictor {
    config: cla::Predictor,
    pub weights: [Weights; 3],
    /// The features of the step last forecast from.
    features: Vec<Feature>,
}

impl Predictor {
    pub fn new(core: &ClaConfig, config: &cla::Predictor) -> Self {
        let layer = core.predictor_layer();
        let weighs_inputs = core.fields.iter().any(|field| field.weight_shift > 0);
        let weights = [
            ("predictor.columns", config.column_shift > 0, layer.pooler.columns),
            ("predictor.cells", config.cell_shift > 0, layer.total_cells()),
            ("predictor.inputs", weighs_inputs, core.input_bits()),
        ]
        .map(|(name, exists, rows)| {
            Weights::new(
                name,
                if exists { rows } else { 0 },
                config.horizons.len(),
                config.max_weight(),
            )
        });
        Self { config: config.clone(), weights, features: Vec::new() }
    }

    pub fn learn(&mut self, core: &ClaConfig, layers: &[Layer], history: &History) {
        let limit = self.config.error_limit as i32;
        for (index, &horizon) in core.horizons().iter().enumerate() {
            if history.reaches(horizon) {
                self.gather(core, layers, history, horizon);
                let forecast = self.forecast(index, history.sample(0, horizon).value);
                let error = i32::from(history.sample(0, 0).value) - i32::from(forecast);
                let error = error.clamp(-limit, limit) << self.config.fraction_bits;
                for &Feature { table, row, shift } in &self.features {
                    self.weights[table].add(row, index, (error + (1 << (shift - 1))) >> shift);
                }
            }
        }
    }

    pub fn predict(
        &mut self,
        core: &ClaConfig,
        layers: &[Layer],
        history: &History,
        predictions: &mut Vec<u16>,
    ) {
        self.gather(core, layers, history, 0);
        let value = history.sample(0, 0).value;
        predictions.clear();
        predictions
            .extend((0..self.config.horizons.len()).map(|index| self.forecast(index, value)));
    }

    fn gather(&mut self, core: &ClaConfig, layers: &[Layer], history: &History, ago: usize) {
        self.features.clear();
        let mut add = |table, row, shift| {
            if shift > 0 {
                self.features.push(Feature { table, row, shift });
            }
        };
        for active in layers[self.config.layer].columns(history, ago) {
            add(COLUMNS, active.column.into(), self.config.column_shift);
            if !active.bursting {
                add(
                    CELLS,
                    active.winner_cell(core.predictor_layer().memory.cells),
                    self.config.cell_shift,
                );
            }
        }
        for (index, field, first) in encoder::placed(&core.fields) {
            if field.weight_shift > 0 {
                encoder::taps(index, field, history, ago, |bit| {
                    add(INPUTS, first + bit, field.weight_shift)
                });
            }
        }
    }

    fn forecast(&self, horizon: usize, value: u16) -> u16 {
        let weight = |it: &Feature| i64::from(self.weights[it.table].row(it.row)[horizon]);
        let change = self.features.iter().map(weight).sum::<i64>() >> self.config.fraction_bits;
        (i64::from(value) + change).clamp(0, 0xffff) as u16
    }
}
