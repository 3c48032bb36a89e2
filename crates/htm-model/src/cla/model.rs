//! The whole core: one step through its blocks, and its state as tables.

use anyhow::Result;
use htm_config::ClaConfig;

use super::anomaly::Detector;
use super::classifier::Classifier;
use super::encoder;
use super::gate::Gate;
use super::history::History;
use super::layer::Layer;
use super::predictor::Predictor;
use super::step::{Input, Output, Value};
use crate::Table;
use crate::table::TableReader;

/// A streaming core. Its memory is bounded by its config, however long the stream.
#[derive(Clone, Debug)]
pub struct ClaModel {
    config: ClaConfig,
    history: History,
    layers: Vec<Layer>,
    detector: Detector,
    predictor: Option<Predictor>,
    classifier: Option<Classifier>,
    gate: Option<Gate>,
    output: Output,
}

impl ClaModel {
    /// A core as it is at power-up.
    pub fn new(config: &ClaConfig) -> Result<Self> {
        config.validate()?;
        Ok(Self {
            config: config.clone(),
            history: History::new(config),
            layers: (0..config.layers.len()).map(|index| Layer::new(config, index)).collect(),
            detector: Detector::new(config.anomaly, &config.layers[0].pooler),
            predictor: config.predictor.as_ref().map(|it| Predictor::new(config, it)),
            classifier: config.classifier.map(|it| Classifier::new(config, it)),
            gate: config.gate.map(Gate::new),
            output: Output {
                upper: vec![Vec::new(); config.layers.len() - 1],
                ..Output::default()
            },
        })
    }

    /// The config that the core was made from.
    pub fn config(&self) -> &ClaConfig {
        &self.config
    }

    /// Takes one row of the stream. It fails, changing nothing, if the values do not fit the fields.
    pub fn step(&mut self, input: &Input) -> Result<&Output> {
        input.check(&self.config)?;
        let Self { config, history, layers, gate, output, .. } = self;
        let starts = history.starts_a_sequence(input);
        let substitute = gate.as_mut().and_then(|gate| gate.substitute(&input.values[0], starts));
        output.gated = substitute.is_some();
        let is_gap = output.gated || input.values[0] == Value::Missing;
        let learns = input.learn && !is_gap;

        history.begin_step(input, substitute);
        encoder::encode(&config.fields, &input.values, history, &mut layers[0].set_inputs);
        output.reconstruction = layers[0].step(history, input.reset, learns).unwrap_or_default();
        layers[0].columns(history, 0).clone_into(&mut output.columns);
        for (index, columns) in (1..).zip(&mut output.upper) {
            let (below, rest) = layers.split_at_mut(index);
            rest[0].listen(config, below, history);
            rest[0].step(history, input.reset, learns);
            rest[0].columns(history, 0).clone_into(columns);
        }

        if is_gap {
            (output.level, output.out_of_range, output.alarm) = (0, false, false);
        } else {
            self.detector.step(history.sample(0, 0).value, learns, output);
        }
        if let Some(predictor) = &mut self.predictor {
            if learns {
                predictor.learn(config, layers, history);
            }
            predictor.predict(config, layers, history, &mut output.predictions);
            if let Some(gate) = gate {
                gate.expect(output.predictions[0]);
            }
        }
        if let Some(classifier) = &mut self.classifier {
            output.class = Some(classifier.classify(layers, history));
            if let Some(label) = input.label.filter(|_| learns) {
                classifier.learn(label.into(), layers, history);
            }
        }
        Ok(output)
    }

    /// The input bits that the encoders set in the last step that this value made.
    pub fn set_inputs(&self) -> &[usize] {
        &self.layers[0].set_inputs
    }

    /// The first layer's cells that are predicted for the next step, in ascending order.
    pub fn predicted_cells(&self) -> Vec<usize> {
        self.layers[0].memory.predicted_cells()
    }

    /// How many segments of the first layer's pool have been taken.
    pub fn segment_count(&self) -> usize {
        self.layers[0].memory.segment_count()
    }

    /// All state, in the order of `docs/cla.md` and `docs/region.md`.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        self.history.write(&mut tables);
        self.layers.iter().for_each(|layer| layer.write(&self.config, &mut tables));
        self.detector.write(&mut tables);
        let predictor = self.predictor.iter().flat_map(|it| &it.weights);
        for weights in predictor.chain(self.classifier.iter().flat_map(|it| &it.weights)) {
            weights.write(&mut tables);
        }
        if let Some(gate) = &self.gate {
            gate.write(&mut tables);
        }
        tables
    }

    /// A core that goes on as the one that gave these tables would have. They are checked in full.
    pub fn from_tables(config: &ClaConfig, tables: &[Table]) -> Result<Self> {
        let mut model = Self::new(config)?;
        let mut reader = TableReader::new(tables);
        model.history.read(&mut reader)?;
        model.layers.iter_mut().try_for_each(|layer| layer.read(config, &mut reader))?;
        model.detector.read(&mut reader)?;
        let predictor = model.predictor.iter_mut().flat_map(|it| &mut it.weights);
        for weights in predictor.chain(model.classifier.iter_mut().flat_map(|it| &mut it.weights)) {
            weights.read(&mut reader)?;
        }
        if let Some(gate) = &mut model.gate {
            gate.read(&mut reader)?;
        }
        reader.finish()?;
        Ok(model)
    }
}
