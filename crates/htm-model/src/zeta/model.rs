//! The whole classifier, one step at a time.

use anyhow::{Context, Result, ensure};
use htm_config::{Image, ZetaConfig};
use rayon::prelude::*;

use super::arg_max;
use super::belief::Beliefs;
use super::grouping::Grouping;
use super::level::SharedLevel;
use super::pcw::Pcw;
use super::top_columns::TopColumns;
use super::window::{TRANSLATIONS, Translation, UNMOVED};
use crate::normalizer::normalize;
use crate::table::{Table, TableReader};

/// The answer for one image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classification {
    /// The class of highest score; the lowest on a tie.
    pub class: usize,
    /// The raw score of each class.
    pub scores: Vec<i64>,
    /// The normalised belief in each class.
    pub beliefs: Vec<u16>,
    /// No score was positive, so every belief is 0.
    pub no_belief: bool,
}

/// What one labelled image did to the top node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TopStep {
    /// Some class was within the update margin.
    pub refined: bool,
    /// The image became a top column.
    pub inserted: bool,
}

/// A zeta core. Its steps are defined in any order; [`Self::train`] takes them in the usual one.
///
/// An image is one byte a pixel, in raster order. A step fails, and changes nothing, if the image
/// has the wrong size or the label is no class.
#[derive(Clone, Debug)]
pub struct ZetaModel {
    config: ZetaConfig,
    level: SharedLevel,
    top_columns: TopColumns,
    pcw: Pcw,
}

impl ZetaModel {
    /// An untrained core, if `config` is legal.
    pub fn new(config: &ZetaConfig) -> Result<Self> {
        config.validate()?;
        Ok(Self {
            config: config.clone(),
            level: SharedLevel::new(&config.image, &config.levels[0]),
            top_columns: TopColumns::new(config),
            pcw: Pcw::new(&config.top, config.classes),
        })
    }

    /// The config that the core was made from.
    pub fn config(&self) -> &ZetaConfig {
        &self.config
    }

    /// The top columns in use.
    pub fn top_column_count(&self) -> usize {
        self.top_columns.count()
    }

    /// Scans an image into the column memory.
    pub fn learn_columns(&mut self, image: &[u8]) -> Result<()> {
        self.check_image(image)?;
        self.level.learn_columns(image);
        Ok(())
    }

    /// Scans an image into `seen` and the TAM. Returns the number of TAM updates.
    pub fn learn_tam(&mut self, image: &[u8]) -> Result<u64> {
        self.check_image(image)?;
        Ok(self.level.learn_tam(image))
    }

    /// Forms the temporal groups afresh, and the columns' penalties.
    pub fn group(&mut self) -> Grouping {
        self.level.group()
    }

    /// Presents a labelled image to the top node. `pattern` counts from 0 in each epoch.
    pub fn learn_top(
        &mut self,
        image: &[u8],
        label: usize,
        epoch: usize,
        pattern: usize,
    ) -> Result<TopStep> {
        self.check_label(label)?;
        let beliefs = self.level_beliefs(image, self.translation(epoch, pattern))?;
        Ok(self.learn_beliefs(&beliefs, label, epoch))
    }

    /// What the level tells the top node about an image.
    pub fn level_beliefs(&self, image: &[u8], translation: Translation) -> Result<Beliefs> {
        self.check_image(image)?;
        Ok(self.level.beliefs(image, translation))
    }

    /// Classifies an image.
    pub fn classify(&self, image: &[u8]) -> Result<Classification> {
        let scores = self.pcw.scores(&self.activations(&self.level_beliefs(image, UNMOVED)?));
        let beliefs = normalize(&scores, self.config.normalizer.bits);
        Ok(Classification {
            class: arg_max(scores.iter().enumerate()).expect("there are at least two classes"),
            no_belief: beliefs.is_none(),
            beliefs: beliefs.unwrap_or_else(|| vec![0; scores.len()]),
            scores,
        })
    }

    /// Classifies many images, on all of rayon's threads.
    pub fn classify_batch<I: AsRef<[u8]> + Sync>(
        &self,
        images: &[I],
    ) -> Result<Vec<Classification>> {
        self.check_images(images)?;
        images.par_iter().map(|image| self.classify(image.as_ref())).collect()
    }

    /// The whole learned state. `docs/zeta.md` lists the tables.
    pub fn tables(&self) -> Vec<Table> {
        let columns = 0..self.top_columns.count();
        let groups = columns.clone().flat_map(|column| self.top_columns.column(column));
        let weights = columns.clone().flat_map(|column| self.pcw.column(column));
        let mut tables = self.level.tables();
        tables.extend([
            Table::new("top.column_count", 1, [columns.len() as i32]),
            Table::new("top.columns", self.config.windows(), groups.map(i32::from)),
            Table::new("top.weights", self.config.classes, weights.map(i32::from)),
        ]);
        tables
    }

    /// The core whose [`Self::tables`] these are, if they have the names, shapes and ranges that
    /// `config` implies.
    pub fn from_tables(config: &ZetaConfig, tables: &[Table]) -> Result<Self> {
        let mut model = Self::new(config)?;
        let mut tables = TableReader::new(tables);
        let level = &config.levels[0];
        model.level = SharedLevel::from_tables(&config.image, level, &mut tables)?;

        let (windows, classes) = (config.windows(), config.classes);
        let (last_group, limit) = (level.groups.count as i32 - 1, config.top.max_weight() as i32);
        let count = tables.take_count("top.column_count", config.top.capacity)?;
        for column in tables.take("top.columns", count, windows, 0..=last_group)?.chunks(windows) {
            model.top_columns.push(&column.iter().map(|&group| group as u8).collect::<Vec<_>>());
        }
        for column in tables.take("top.weights", count, classes, -limit..=limit)?.chunks(classes) {
            model.pcw.push(column.iter().map(|&weight| weight as i16));
        }
        tables.finish()?;
        Ok(model)
    }

    pub(super) fn translation(&self, epoch: usize, pattern: usize) -> Translation {
        let turn = (epoch + pattern) % TRANSLATIONS.len();
        if self.config.top.translate { TRANSLATIONS[turn] } else { UNMOVED }
    }

    pub(super) fn learn_beliefs(
        &mut self,
        beliefs: &Beliefs,
        label: usize,
        epoch: usize,
    ) -> TopStep {
        let activations = self.activations(beliefs);
        let scores = self.pcw.scores(&activations);
        let refined = self.pcw.refine(&activations, &scores, label, epoch);
        let room = self.top_columns.count() < self.config.top.capacity;
        let inserted = room && self.pcw.wants_column(&scores, label);
        if inserted {
            self.top_columns.push(&beliefs.winners);
            self.pcw.push_first(label);
        }
        TopStep { refined, inserted }
    }

    pub(super) fn check_images(&self, images: &[impl AsRef<[u8]>]) -> Result<()> {
        images.iter().enumerate().try_for_each(|(index, image)| {
            self.check_image(image.as_ref()).with_context(|| format!("image {index}"))
        })
    }

    pub(super) fn check_label(&self, label: usize) -> Result<()> {
        let last = self.config.classes - 1;
        ensure!(label <= last, "the label is {label}, but the config has classes 0 to {last}");
        Ok(())
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        let Image { width, height, .. } = self.config.image;
        let pixels = image.len();
        ensure!(
            pixels == width * height,
            "the image has {pixels} pixels, but the config takes {width}x{height}"
        );
        Ok(())
    }

    fn activations(&self, beliefs: &Beliefs) -> Vec<u8> {
        self.top_columns.activations(&self.top_columns.energies(&beliefs.costs))
    }
}
