//! `docs/region.md`, in the manner of `plain.rs`.

use htm_model::cla::{Input, Output, Value};

use super::plain::Plain;

impl Plain {
    /// The value that a gated step keeps.
    pub fn gate(&mut self, input: &Input) -> Option<i64> {
        let config = self.config.gate?;
        let [expected, trust] = self.row("gate", 0)[..] else { panic!("gate has two fields") };
        let (gated, trust) = match input.values[0] {
            _ if input.reset || self.row("clock", 0)[2] == 0 => (false, 0),
            Value::Missing => (true, trust),
            Value::Word(q) if (i64::from(q) - expected).abs() <= config.tolerance.into() => {
                (false, config.patience.into())
            }
            _ if trust > 0 => (true, trust - 1),
            _ => (false, 0),
        };
        self.set("gate", 0, 1, trust);
        gated.then_some(expected)
    }

    pub fn expect(&mut self, predictions: &[u16]) {
        if let Some(config) = self.config.gate {
            let (p, s) = (i64::from(predictions[0]), 16 - config.bits);
            self.set("gate", 0, 0, ((p >> s) << s) + ((1 << s) >> 1));
        }
    }

    /// `output` has the columns of the layers before this one.
    pub fn layer_input(&self, encoded: &[bool], output: &Output) -> Vec<bool> {
        let Some(inputs) = self.config.layers[self.layer].inputs else { return encoded.to_vec() };
        let mut bits = if inputs.fields { encoded.to_vec() } else { Vec::new() };
        let active = |layer, column: usize| {
            output.layers().nth(layer).unwrap().iter().find(|it| usize::from(it.column) == column)
        };
        if let Some(n) = inputs.columns {
            bits.extend((0..self.config.layers[n].pooler.columns).map(|c| active(n, c).is_some()));
        }
        if let Some(n) = inputs.predicted_cells {
            let m = self.config.layers[n].memory.cells;
            bits.extend((0..self.config.layers[n].total_cells()).map(|cell| {
                active(n, cell / m).is_some_and(|it| !it.bursting && it.winner == (cell % m) as u8)
            }));
        }
        bits
    }

    /// Each column's strength before any boost, from its overlap.
    pub fn strengths(&mut self, overlaps: &[usize], reset: bool) -> Vec<i64> {
        let layer = self.config.layers[self.layer];
        let predicted = if reset { Vec::new() } else { self.predicted_cells() };
        let strength = |(column, &overlap): (usize, &usize)| {
            let mut v = if overlap < layer.pooler.min_overlap { 0 } else { overlap as i64 };
            if v > 0 && predicted.iter().any(|cell| cell / layer.memory.cells == column) {
                v += i64::from(layer.pooler.assist);
            }
            if layer.pooler.persistence == 0 {
                return v;
            }
            let mut trace = if reset { 0 } else { self.get("layer.traces", column) };
            trace += (v * 4096 - trace).div_euclid(1 << layer.pooler.persistence);
            self.set("layer.traces", column, 0, trace);
            trace
        };
        overlaps.iter().enumerate().map(strength).collect()
    }
}
