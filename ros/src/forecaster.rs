//! From the numbers of a message to what is published, by the rules of `htmgen stream`.

use anyhow::{Result, ensure};
use htm_data::series::{Cell, Kind, Row, Time};
use htm_model::{ClaModel, ModelFile};
use htm_stream::Scaling;

/// What one message gives.
pub struct Forecast {
    /// One for each horizon, in the units of the values.
    pub predictions: Vec<f64>,
    pub anomaly: f64,
    pub level: u8,
    pub alarm: bool,
}

pub struct Forecaster {
    model: ClaModel,
    scaling: Scaling,
    inputs: usize,
    first_step: u64,
}

impl Forecaster {
    pub fn new(model: ClaModel, scaling: Scaling) -> Result<Forecaster> {
        let mut fields = scaling.request().fields;
        // A classifier's label, which no message has.
        fields.retain(|field| !field.is_optional);
        ensure!(
            !fields.is_empty() && fields.iter().all(|field| field.kind == Kind::Number),
            "the node takes numbers: use a config whose fields are scalar, cyclic or of time"
        );
        ensure!(
            !scaling.needs_ranges(),
            "a field has no range; pass --range LO..HI, or --set fields.N.range=[LO,HI]"
        );
        Ok(Forecaster { model, inputs: fields.len(), first_step: scaling.steps(), scaling })
    }

    /// The numbers in a message.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn horizons(&self) -> &[usize] {
        self.model.config().horizons()
    }

    pub fn has_learned(&self) -> bool {
        self.scaling.steps() > self.first_step
    }

    /// Takes a message that was sent at `time`. A number that is not finite is missing.
    pub fn step(&mut self, numbers: &[f64], time: Option<Time>) -> Result<Forecast> {
        let (given, inputs) = (numbers.len(), self.inputs);
        ensure!(given == inputs, "it has {given} numbers, and the config takes {inputs}");
        let cell =
            |&number: &f64| if number.is_finite() { Cell::Number(number) } else { Cell::Missing };
        let mut cells: Vec<_> = numbers.iter().map(cell).collect();
        cells.resize(self.scaling.field_names().len(), Cell::Missing);
        let step = self.scaling.step(&Row { cells, time, ..Row::default() })?;

        let output = self.model.step(&step.input)?;
        Ok(Forecast {
            predictions: output
                .predictions
                .iter()
                .map(|&word| self.scaling.value_of(word))
                .collect(),
            anomaly: output.anomaly(),
            level: output.level,
            alarm: self.scaling.alarm(&step, output),
        })
    }

    pub fn saved(&self) -> ModelFile {
        self.scaling.save(self.model.tables())
    }
}
