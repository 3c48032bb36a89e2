//! A whole training run: the phases in order.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::ZetaModel;

/// Images whose beliefs are found in parallel before the top node takes them in order.
const BATCH: usize = 256;

/// A pass over the training images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The level learns its columns.
    Columns,
    /// The level learns its TAM, and then groups.
    Tam,
    /// The top node learns.
    Top {
        /// Counts from 0.
        epoch: usize,
    },
}

/// How far training has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The pass that took the last image.
    pub phase: Phase,
    /// Images presented so far, over all passes.
    pub done: usize,
    /// Images to present, over all passes.
    pub total: usize,
}

/// What a training run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TrainingStats {
    /// The level's columns in use.
    pub columns: usize,
    /// The temporal groups that have a column.
    pub groups: usize,
    /// The columns that no group grew into.
    pub leftovers: usize,
    /// Additions to a pair of the TAM.
    pub tam_updates: u64,
    /// The top columns in use.
    pub top_columns: usize,
    /// Presentations in which some class was within the update margin.
    pub weight_updates: u64,
}

impl ZetaModel {
    /// Runs every phase on `images`, in the order given, calling `progress` after each image.
    /// If an image or a label does not fit the config, nothing is learned.
    pub fn train<I: AsRef<[u8]> + Sync, L: Copy + Into<usize>>(
        &mut self,
        images: &[I],
        labels: &[L],
        mut progress: impl FnMut(Progress),
    ) -> Result<TrainingStats> {
        let count = images.len();
        ensure!(count == labels.len(), "there are {count} images and {} labels", labels.len());
        self.check_images(images)?;
        for (index, &label) in labels.iter().enumerate() {
            self.check_label(label.into()).with_context(|| format!("image {index}"))?;
        }

        let level_images = &images[..count.min(self.config().levels[0].training_images)];
        let epochs = self.config().top.epochs;
        let (mut done, total) = (0, 2 * level_images.len() + epochs * count);
        let mut advance = |phase| {
            done += 1;
            progress(Progress { phase, done, total });
        };

        let mut stats = TrainingStats::default();
        for image in level_images {
            self.learn_columns(image.as_ref())?;
            advance(Phase::Columns);
        }
        for image in level_images {
            stats.tam_updates += self.learn_tam(image.as_ref())?;
            advance(Phase::Tam);
        }
        let grouping = self.group();
        stats.columns = grouping.group_of.len();
        stats.groups = grouping.groups;
        stats.leftovers = grouping.leftovers;

        for epoch in 0..epochs {
            for first in (0..count).step_by(BATCH) {
                let batch = (first..count.min(first + BATCH)).into_par_iter().map(|pattern| {
                    self.level_beliefs(images[pattern].as_ref(), self.translation(epoch, pattern))
                });
                let batch: Vec<_> = batch.collect::<Result<_>>()?;
                for (beliefs, &label) in batch.iter().zip(&labels[first..]) {
                    let step = self.learn_beliefs(beliefs, label.into(), epoch);
                    stats.weight_updates += u64::from(step.refined);
                    advance(Phase::Top { epoch });
                }
            }
        }
        stats.top_columns = self.top_column_count();
        Ok(stats)
    }
}
