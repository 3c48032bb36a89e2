//! How a model's answers compare with the labels.

use anyhow::{Result, ensure};
use htm_config::ZetaConfig;
use htm_data::Dataset;
use htm_model::ZetaModel;
use rayon::prelude::*;

/// A model that has learned a set, in the set's order.
pub fn train(config: &ZetaConfig, set: &Dataset) -> Result<ZetaModel> {
    let mut model = ZetaModel::new(config)?;
    model.train(&set.images().collect::<Vec<_>>(), set.labels()?, |_| {})?;
    Ok(model)
}

/// How many images of each class were given each answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    /// A row for each label, and in it a count for each answer.
    pub rows: Vec<Vec<usize>>,
}

impl Confusion {
    /// Classifies a labelled set.
    pub fn new(model: &ZetaModel, set: &Dataset) -> Result<Confusion> {
        let (labels, classes) = (set.labels()?, model.config().classes);
        ensure!(!labels.is_empty(), "there are no images to score on");
        ensure!(set.class_names().len() <= classes, "the images have more than {classes} classes");
        let images = (0..set.len()).into_par_iter();
        let answers = images.map(|at| Ok(model.classify(set.image(at))?.class));
        let mut rows = vec![vec![0; classes]; classes];
        for (&label, answer) in labels.iter().zip(answers.collect::<Result<Vec<_>>>()?) {
            rows[usize::from(label)][answer] += 1;
        }
        Ok(Confusion { rows })
    }

    /// All images.
    pub fn images(&self) -> usize {
        self.rows.iter().flatten().sum()
    }

    /// The images whose answer was their label.
    pub fn correct(&self) -> usize {
        self.rows.iter().enumerate().map(|(class, row)| row[class]).sum()
    }

    /// The share of right answers, 0 to 1.
    pub fn accuracy(&self) -> f64 {
        self.correct() as f64 / self.images() as f64
    }
}
