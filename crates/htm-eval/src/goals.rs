//! The user's limits, and which of them binds when no design meets them all.

use std::fmt;

use htm_budget::Limits;
use htm_config::Config;
use serde::{Deserialize, Serialize};

use crate::Point;

/// What a design must achieve.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Goals {
    /// The limits on its hardware.
    pub limits: Limits,
    /// The least accuracy on the validation images, 0 to 1.
    pub accuracy: Option<f64>,
    /// The largest mean absolute error of a predictor, in the units of its series.
    pub error: Option<f64>,
}

impl Goals {
    pub(crate) fn list(&self, unit: Unit) -> Vec<Limit> {
        let Limits { area_um2, memory_bits, luts, block_rams, cycles_per_inference } = self.limits;
        let all = [
            (Figure::AreaUm2, area_um2),
            (Figure::MemoryBits, memory_bits),
            (Figure::Luts, luts),
            (Figure::BlockRams, block_rams),
            (unit.cycles(), cycles_per_inference),
            (Figure::Accuracy, self.accuracy),
            (Figure::Error, self.error),
        ];
        all.into_iter()
            .filter_map(|(figure, limit)| Some(Limit { figure, limit: limit? }))
            .collect()
    }
}

/// A figure of a [`Point`] that can be limited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    /// Logic and memories.
    AreaUm2,
    /// All memories.
    MemoryBits,
    /// Four-input LUTs.
    Luts,
    /// Block RAMs.
    BlockRams,
    /// From one image to the next.
    CyclesPerInference,
    /// Of a streaming core.
    CyclesPerStep,
    /// A predictor's mean absolute error.
    Error,
    /// The one figure of which more is better.
    Accuracy,
}

impl Figure {
    /// Its value, if the tech has it.
    pub fn of(self, point: &Point) -> Option<f64> {
        match self {
            Figure::AreaUm2 => point.area_um2.map(f64::round),
            Figure::MemoryBits => Some(point.memory_bits as f64),
            Figure::Luts => point.luts.map(|count| count as f64),
            Figure::BlockRams => point.block_rams.map(|count| count as f64),
            Figure::CyclesPerInference | Figure::CyclesPerStep => Some(point.cycles_per_inference),
            Figure::Error => point.error,
            Figure::Accuracy => Some(point.accuracy),
        }
    }

    /// What people call it.
    pub fn name(self) -> &'static str {
        match self {
            Figure::AreaUm2 => "area",
            Figure::MemoryBits => "memory",
            Figure::Luts => "LUTs",
            Figure::BlockRams => "block RAMs",
            Figure::CyclesPerInference | Figure::CyclesPerStep => "time",
            Figure::Error => "error",
            Figure::Accuracy => "accuracy",
        }
    }

    /// A value with its unit.
    pub fn show(self, value: f64) -> String {
        match self {
            Figure::AreaUm2 if value < 1e4 => format!("{value} um2"),
            Figure::MemoryBits if value < 8192.0 => format!("{value} bits"),
            Figure::AreaUm2 => format!("{:.3} mm2", value / 1e6),
            Figure::MemoryBits => format!("{:.1} KB", value / 8192.0),
            Figure::Luts => format!("{value} LUTs"),
            Figure::BlockRams => format!("{value} block RAMs"),
            Figure::CyclesPerInference => format!("{value:.1} cycles an image"),
            Figure::CyclesPerStep => format!("{value:.0} cycles a step"),
            Figure::Error => htm_stream::brief(value),
            Figure::Accuracy => format!("{:.2}%", 100.0 * value),
        }
    }
}

/// What a core takes at a time, in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    /// After "cycles".
    pub each: &'static str,
    /// Several.
    pub plural: &'static str,
    /// Several, at the start of a heading.
    pub title: &'static str,
}

impl Unit {
    /// Of a zeta core.
    pub const IMAGE: Unit = Unit { each: "an image", plural: "images", title: "Images" };
    /// Of a cla core.
    pub const STEP: Unit = Unit { each: "a step", plural: "steps", title: "Steps" };

    /// The figure of the time that each takes.
    pub fn cycles(self) -> Figure {
        if self == Unit::STEP { Figure::CyclesPerStep } else { Figure::CyclesPerInference }
    }

    /// Of this core.
    pub fn of(config: &Config) -> Unit {
        if config.cla().is_ok() { Unit::STEP } else { Unit::IMAGE }
    }
}

/// The worst that a figure may be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// What is limited.
    pub figure: Figure,
    /// In the figure's unit.
    pub limit: f64,
}

impl Limit {
    /// By what share of the limit a point misses it; at most 0 if it keeps it.
    pub(crate) fn excess(self, point: &Point) -> f64 {
        let over = self.figure.of(point).map_or(0.0, |value| value - self.limit);
        let over = if self.figure == Figure::Accuracy { -over } else { over };
        over / self.limit.max(f64::EPSILON)
    }

    pub(crate) fn is_kept_by(self, point: &Point) -> bool {
        self.excess(point) <= 0.0
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let value = self.figure.show(self.limit);
        match self.figure {
            Figure::Accuracy => write!(f, "at least {value} accuracy"),
            Figure::AreaUm2 | Figure::MemoryBits | Figure::Error => {
                write!(f, "at most {value} of {}", self.figure.name())
            }
            _ => write!(f, "at most {value}"),
        }
    }
}

/// A limit that binds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// The limit.
    #[serde(flatten)]
    pub limit: Limit,
    /// The nearest design's figure.
    pub nearest: f64,
    /// That design's name.
    pub design: String,
}

impl Miss {
    /// For each limit, the nearest of the points that keep all the others. If no one limit is to
    /// blame, every limit that the nearest point of all misses.
    pub(crate) fn find(limits: &[Limit], points: &[Point]) -> Vec<Miss> {
        let worst = |point: &Point| limits.iter().map(|l| l.excess(point)).fold(0.0, f64::max);
        let nearer = |a: &&Point, b: &&Point| worst(a).total_cmp(&worst(b));
        let miss = |limit: Limit, point: &Point| {
            let nearest = limit.figure.of(point).filter(|_| !limit.is_kept_by(point))?;
            Some(Miss { limit, nearest, design: point.name.clone() })
        };
        let alone = limits.iter().filter_map(|limit| {
            let keeps_others = |point: &&Point| {
                limits.iter().all(|other| other == limit || other.is_kept_by(point))
            };
            miss(*limit, points.iter().filter(keeps_others).min_by(nearer)?)
        });
        let alone: Vec<_> = alone.collect();
        match points.iter().min_by(nearer).filter(|_| alone.is_empty()) {
            Some(point) => limits.iter().filter_map(|&limit| miss(limit, point)).collect(),
            None => alone,
        }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Miss { limit, nearest, design } = self;
        let gap = match limit.figure {
            Figure::Accuracy => format!(", {:.2} points short", 100.0 * (limit.limit - nearest)),
            _ if *nearest < 10.0 * limit.limit => {
                format!(", {:.1}% over", 100.0 * (nearest / limit.limit - 1.0))
            }
            _ => String::new(),
        };
        write!(f, "{limit}: the nearest design, {design}, has {}{gap}", limit.figure.show(*nearest))
    }
}
