//! The whole core: one step through its blocks, and its state as tables.

use anyhow::{Result, ensure};
use htm_config::ClaConfig;

use super::anomaly::Detector;
use super::classifier::Classifier;
use super::encoder;
use super::history::History;
use super::memory::Memory;
use super::pooler::Pooler;
use super::predictor::Predictor;
use super::random::Random;
use super::step::{Input, Output, Value};
use crate::Table;
use crate::table::TableReader;

const LAYER: &str = "layer0";

/// A streaming core. Its memory is bounded by its config, however long the stream.
#[derive(Clone, Debug)]
pub struct ClaModel {
    config: ClaConfig,
    history: History,
    pooler: Pooler,
    memory: Memory,
    detector: Detector,
    predictor: Option<Predictor>,
    classifier: Option<Classifier>,
    set_inputs: Vec<usize>,
    active_columns: Vec<u16>,
    output: Output,
}

impl ClaModel {
    /// A core as it is at power-up.
    pub fn new(config: &ClaConfig) -> Result<Self> {
        config.validate()?;
        let layer = &config.layers[0];
        let random = |generator| Random(config.generator_start(generator));
        Ok(Self {
            config: config.clone(),
            history: History::new(config),
            pooler: Pooler::new(layer.pooler, config.input_bits(), random(0)),
            memory: Memory::new(layer, random(1)),
            detector: Detector::new(config.anomaly, &layer.pooler),
            predictor: config.predictor.as_ref().map(|it| Predictor::new(config, it)),
            classifier: config.classifier.map(|it| Classifier::new(it, layer)),
            set_inputs: Vec::new(),
            active_columns: Vec::new(),
            output: Output::default(),
        })
    }

    /// The config that the core was made from.
    pub fn config(&self) -> &ClaConfig {
        &self.config
    }

    /// Takes one row of the stream. It fails, changing nothing, if the values do not fit the fields.
    pub fn step(&mut self, input: &Input) -> Result<&Output> {
        input.check(&self.config)?;
        let Self { config, history, output, set_inputs, active_columns, .. } = self;
        let is_gap = input.values[0] == Value::Missing;
        let learns = input.learn && !is_gap;

        history.begin_step(input);
        encoder::encode(&config.fields, &input.values, history, set_inputs);
        self.pooler.activate(set_inputs, active_columns);
        if config.layers[0].pooler.reconstruct {
            output.reconstruction = self.pooler.reconstruct(active_columns);
        }
        if learns {
            self.pooler.learn(set_inputs, active_columns);
        }
        self.memory.step(active_columns, input.reset, learns).clone_into(&mut output.columns);
        history.record_columns(&output.columns);

        if is_gap {
            (output.level, output.out_of_range, output.alarm) = (0, false, false);
        } else {
            self.detector.step(history.sample(0, 0).value, learns, output);
        }
        if let Some(predictor) = &mut self.predictor {
            if learns {
                predictor.learn(config, history);
            }
            predictor.predict(config, history, &mut output.predictions);
        }
        if let Some(classifier) = &mut self.classifier {
            output.class = Some(classifier.classify(&output.columns));
            if let Some(label) = input.label.filter(|_| learns) {
                classifier.learn(label.into(), history);
            }
        }
        Ok(output)
    }

    /// The input bits that the encoders set in the last step that this value made.
    pub fn set_inputs(&self) -> &[usize] {
        &self.set_inputs
    }

    /// The cells that are predicted for the next step, in ascending order.
    pub fn predicted_cells(&self) -> Vec<usize> {
        self.memory.predicted_cells()
    }

    /// How many segments of the pool have been taken.
    pub fn segment_count(&self) -> usize {
        self.memory.segment_count()
    }

    /// All state, in the order of `docs/cla.md`.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        self.history.write(&self.config, &mut tables);
        let generators = [self.pooler.random, self.memory.random].map(Random::halves);
        tables.push(Table::of(&format!("{LAYER}.random"), 2, generators.as_flattened()));
        self.pooler.write(LAYER, &mut tables);
        self.memory.write(LAYER, &mut tables);
        self.detector.write(&mut tables);
        let predictor = self.predictor.iter().flat_map(|it| &it.weights);
        for weights in predictor.chain(self.classifier.iter().flat_map(|it| &it.weights)) {
            weights.write(&mut tables);
        }
        tables
    }

    /// A core that goes on as the one that gave these tables would have. They are checked in full.
    pub fn from_tables(config: &ClaConfig, tables: &[Table]) -> Result<Self> {
        let mut model = Self::new(config)?;
        let mut reader = TableReader::new(tables);
        model.history.read(config, &mut reader)?;
        let generators = reader.take_records(&format!("{LAYER}.random"), 2, [0xffff; 2])?;
        ensure!(!generators.contains(&[0, 0]), "table {LAYER}.random has a generator stuck at 0");
        model.pooler.random = Random::from_halves(generators[0]);
        model.memory.random = Random::from_halves(generators[1]);
        model.pooler.read(LAYER, &mut reader)?;
        model.memory.read(LAYER, &mut reader)?;
        model.detector.read(&mut reader)?;
        let predictor = model.predictor.iter_mut().flat_map(|it| &mut it.weights);
        for weights in predictor.chain(model.classifier.iter_mut().flat_map(|it| &mut it.weights)) {
            weights.read(&mut reader)?;
        }
        reader.finish()?;
        Ok(model)
    }
}
