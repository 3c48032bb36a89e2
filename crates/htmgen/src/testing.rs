//! Classifying a set on any engine, and reporting how it went.

use std::time::Instant;

use anyhow::Result;
use htm_cosim::zeta::Driver;
use htm_data::Dataset;
use htm_model::ZetaModel;

use crate::output::{Meter, Outcome, report_accuracy};

/// Images between two reports of the model's progress.
const MODEL_BATCH: usize = 8192;

pub struct Prediction {
    pub class: usize,
    pub beliefs: Vec<u16>,
}

pub struct Testing {
    pub predictions: Vec<Prediction>,
    pub seconds: f64,
    /// In RTL: first beat in to last beat out, for all images and for the first.
    pub cycles_and_latency: Option<(u64, u64)>,
}

impl Testing {
    pub fn on_model(model: &ZetaModel, set: &Dataset) -> Result<Testing> {
        let images: Vec<_> = set.images().collect();
        let (mut meter, mut predictions, start) = (Meter::counting(), Vec::new(), Instant::now());
        for batch in images.chunks(MODEL_BATCH) {
            let answers = model.classify_batch(batch)?.into_iter();
            predictions.extend(answers.map(|a| Prediction { class: a.class, beliefs: a.beliefs }));
            meter.show("classifying", predictions.len(), images.len());
        }
        let seconds = start.elapsed().as_secs_f64();
        Ok(Testing { predictions, seconds, cycles_and_latency: None })
    }

    pub fn on_rtl(driver: &mut Driver, set: &Dataset) -> Result<Testing> {
        let (images, start) = (set.images().collect::<Vec<_>>(), Instant::now());
        let run = driver.classify(&images, Meter::counting().into_callback())?;
        let seconds = start.elapsed().as_secs_f64();
        let answers = run.answers.into_iter();
        Ok(Testing {
            predictions: answers
                .map(|a| Prediction { class: a.class, beliefs: a.beliefs })
                .collect(),
            seconds,
            cycles_and_latency: Some((run.cycles, run.latency)),
        })
    }

    /// `prefix` starts the keys that a command also has for its training.
    pub fn report(&self, set: &Dataset, prefix: &str, outcome: &mut Outcome) {
        let images = set.len();
        outcome.row("classified", format_args!("{images} images in {:.2} s", self.seconds));
        outcome.set(&format!("{prefix}images"), images);
        outcome.set(&format!("{prefix}seconds"), self.seconds);

        if let Some((cycles, latency)) = self.cycles_and_latency {
            let each = cycles as f64 / images as f64;
            let figures = format!("{each:.1} cycles an image, latency {latency} (simulated)");
            outcome.row("inference", figures);
            outcome.set(&format!("{prefix}cycles"), cycles);
            outcome.set("cycles_per_inference", each);
            outcome.set("latency_cycles", latency);
        }

        let correct = set.labels().ok().map(|labels| {
            let pairs = self.predictions.iter().zip(labels);
            pairs.filter(|(prediction, label)| prediction.class == usize::from(**label)).count()
        });
        report_accuracy(correct.map(|correct| (correct, images)), "images", outcome);
    }
}
