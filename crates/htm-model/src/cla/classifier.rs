//! A perceptron with a margin, on the active columns and cells.

use htm_config::cla::{self, ClaConfig};

use super::history::History;
use super::layer::Layer;
use super::step::{ActiveColumn, Classified};
use super::weights::Weights;

#[derive(Clone, Debug)]
pub(super) struct Classifier {
    config: cla::Classifier,
    cells_per_column: usize,
    /// Of the columns, and of the cells.
    pub weights: [Weights; 2],
}

impl Classifier {
    pub fn new(core: &ClaConfig, config: cla::Classifier) -> Self {
        let layer = core.classifier_layer();
        let cells = if config.cells { layer.total_cells() } else { 0 };
        let weights = [("classifier.columns", layer.pooler.columns), ("classifier.cells", cells)]
            .map(|(name, rows)| Weights::new(name, rows, config.classes, config.max_weight()));
        Self { config, cells_per_column: layer.memory.cells, weights }
    }

    pub fn classify(&self, layers: &[Layer], history: &History) -> Classified {
        best(&self.scores(layers[self.config.layer].columns(history, 0)))
    }

    pub fn learn(&mut self, label: usize, layers: &[Layer], history: &History) {
        if label >= self.config.classes || !history.reaches(self.config.horizon) {
            return;
        }
        let columns = layers[self.config.layer].columns(history, self.config.horizon);
        let mut scores = self.scores(columns);
        let own = std::mem::replace(&mut scores[label], i32::MIN);
        let rival = best(&scores);
        if own - rival.score <= self.config.margin as i32 {
            for (table, row) in self.features(columns) {
                self.weights[table].add(row, label, 1);
                self.weights[table].add(row, rival.class.into(), -1);
            }
        }
    }

    /// Each feature's table and row.
    fn features<'a>(
        &self,
        columns: &'a [ActiveColumn],
    ) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let (weighs_cells, cells) = (self.config.cells, self.cells_per_column);
        let predicted = columns.iter().filter(move |active| weighs_cells && !active.bursting);
        let cells = predicted.map(move |active| (1, active.winner_cell(cells)));
        columns.iter().map(|active| (0, active.column.into())).chain(cells)
    }

    pub fn scores(&self, columns: &[ActiveColumn]) -> Vec<i32> {
        let mut scores = vec![0i32; self.config.classes];
        for (table, row) in self.features(columns) {
            for (score, &weight) in scores.iter_mut().zip(self.weights[table].row(row)) {
                *score = score.wrapping_add(weight);
            }
        }
        scores
    }
}

fn best(scores: &[i32]) -> Classified {
    let class = (0..scores.len()).rev().max_by_key(|&class| scores[class]).unwrap_or(0);
    Classified { class: class as u16, score: scores[class] }
}
