//! The built-in series, as rows for any config.

use std::str::FromStr;

use anyhow::{Error, Result, bail};
use htm_config::ClaConfig;
use htm_config::cla::{Field, FieldKind};
use htm_data::Odours;
use htm_data::series::{Cell, Kind, Row};
use htm_data::signals::{Lorenz, SINUSOID_PERIOD, sinusoid};

use crate::Scaling;

/// The steps from one change of regime to the next.
const REGIME_STEPS: usize = 2000;
const ODOURS: usize = 20;
const ODOUR_NOISE: f64 = 0.1;
/// After so many noisy presentations of each odour, they repeat.
const PRESENTATIONS: usize = 10;

/// What the numbers of a built-in series follow. It has no timestamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// A period of 100 steps. Each further field is a quarter period ahead.
    Sine,
    /// The fields take x, y and z in turn.
    Lorenz,
    /// The same, with a change of regime every 2000 steps. The regime is the label.
    Regimes,
}

impl FromStr for Signal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Signal> {
        match [Self::Sine, Self::Lorenz, Self::Regimes]
            .into_iter()
            .find(|s| s.name().eq_ignore_ascii_case(text))
        {
            Some(signal) => Ok(signal),
            None => bail!("the built-in series are sine, lorenz and regimes"),
        }
    }
}

impl Signal {
    /// As on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Signal::Sine => "sine",
            Signal::Lorenz => "lorenz",
            Signal::Regimes => "regimes",
        }
    }

    /// The signal that a config is named after, or else the sine.
    pub fn suiting(config: &ClaConfig) -> Signal {
        match &config.name {
            name if name.contains("lorenz") => Signal::Lorenz,
            name if name.contains("region") => Signal::Regimes,
            _ => Signal::Sine,
        }
    }

    /// The length of its usual experiment.
    pub fn usual_steps(self) -> u64 {
        if self == Signal::Sine { 21 * SINUSOID_PERIOD as u64 } else { 20_000 }
    }

    pub(crate) fn range(self, column: usize) -> (f64, f64) {
        match self {
            Signal::Sine => (-1.0, 1.0),
            Signal::Lorenz => [(-20.0, 20.0), (-28.0, 28.0), (0.0, 50.0)][column % 3],
            Signal::Regimes => [(-30.0, 30.0), (-45.0, 45.0), (0.0, 85.0)][column % 3],
        }
    }

    /// Endless rows. Categories go round in turn, and so do the odours in a field of bits.
    pub(crate) fn rows(
        self,
        scaling: &Scaling,
        seed: u64,
    ) -> Result<impl Iterator<Item = Row> + use<>> {
        let (config, wanted) = (scaling.config(), scaling.request().fields);
        let classes = config.classifier.map_or(ODOURS, |classifier| classifier.classes);
        let mut text_fields = config
            .fields
            .iter()
            .filter(|field| matches!(field.kind, FieldKind::Category | FieldKind::Bits));
        let mut cycles = Vec::new();
        for wanted in &wanted {
            cycles.push(match (wanted.kind, wanted.is_optional) {
                (Kind::Number, _) => Vec::new(),
                (Kind::Text, true) => (0..classes).map(|class| class.to_string()).collect(),
                (Kind::Text, false) => {
                    let named = config
                        .fields
                        .iter()
                        .find(|field| field.column.as_ref() == Some(&wanted.name));
                    let unnamed = || text_fields.find(|field| field.column.is_none());
                    named
                        .or_else(unnamed)
                        .map_or(Ok(Vec::new()), |field| texts(field, classes, seed))?
                }
            });
        }
        let other = if self == Signal::Regimes { Lorenz::HEATED } else { Lorenz::CLASSIC };
        let points = Lorenz::CLASSIC.alternating(other, REGIME_STEPS, seed).enumerate();
        Ok(points.map(move |(step, (regime, point))| {
            let cell = |(column, cycle): (usize, &Vec<String>)| match (self, cycle.len()) {
                (Signal::Regimes, _) if wanted[column].is_optional => {
                    Cell::Text(regime.to_string())
                }
                (Signal::Sine, 0) => Cell::Number(sinusoid(step + column * SINUSOID_PERIOD / 4)),
                (_, 0) => Cell::Number(point[column % 3]),
                (_, length) => Cell::Text(cycle[step % length].clone()),
            };
            Row {
                line: step + 1,
                cells: cycles.iter().enumerate().map(cell).collect(),
                ..Row::default()
            }
        }))
    }
}

fn texts(field: &Field, classes: usize, seed: u64) -> Result<Vec<String>> {
    if field.kind != FieldKind::Bits {
        return Ok((0..field.buckets).map(|category| category.to_string()).collect());
    }
    let odours = Odours::new(field.buckets, classes, seed).train(PRESENTATIONS, ODOUR_NOISE)?;
    let digits = |bits: &[u8]| bits.iter().map(|&bit| if bit == 0 { '0' } else { '1' }).collect();
    Ok(odours.images().map(digits).collect())
}
