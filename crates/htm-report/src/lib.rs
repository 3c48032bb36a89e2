//! One self-contained HTML page for a core or a search: no script, and no external request.
//!
//! ```
//! use htm_budget::{Options, Tech, estimate};
//!
//! let config = htm_config::Config::preset("tiny")?;
//! let estimate = estimate(&config, &Tech::load("sg13g2")?, &Options::default())?;
//! assert!(htm_report::config_page(&config, &estimate).starts_with(htm_report::MARK));
//! # anyhow::Ok(())
//! ```

mod budget;
mod columns;
mod confusion;
mod front;
mod heat_map;
mod learned;
mod level;
mod page;
mod plot;
mod run;
mod scatter;
mod tam;

use anyhow::Result;
use htm_budget::Estimate;
use htm_config::Config;
use htm_eval::{Confusion, Figure, Search, Unit};
use htm_model::ModelFile;
use htm_stream::Trace;
use maud::html;

use crate::level::LearnedLevel;
use crate::page::{count, listing, page, tile};

pub use plot::Plot;

/// What every report starts with.
pub const MARK: &str = "<!DOCTYPE html>\n<!-- Written by htmgen -->\n";

/// How a model did on some images.
#[derive(Clone, Debug)]
pub struct Test {
    /// What the images are, such as a file's name.
    pub source: String,
    /// The answers.
    pub confusion: Confusion,
}

/// The budget of an untrained core.
pub fn config_page(config: &Config, estimate: &Estimate) -> String {
    let body = html! {
        .tiles { (budget::tiles(estimate, Unit::of(config))) }
        (budget::sections(estimate))
        (listing("Config", config))
    };
    page(config.name(), config.description(), body)
}

/// The budget of a trained core, what it learned, and how it did on a test.
pub fn model_page(model: &ModelFile, estimate: &Estimate, test: Option<&Test>) -> Result<String> {
    let (zeta, level) = (model.config.zeta()?, LearnedLevel::new(model)?);
    let body = html! {
        .tiles {
            @if let Some(Test { confusion, .. }) = test {
                @let note = format!("{} test images, simulated", count(confusion.images() as f64));
                (tile("Accuracy", &Figure::Accuracy.show(confusion.accuracy()), &note))
            }
            (budget::tiles(estimate, Unit::IMAGE))
        }
        (budget::sections(estimate))
        (level.overview())
        (columns::section(zeta, &level))
        (tam::section(&level))
        (confusion::section(&model.class_names, test))
        (listing("Config", &model.config))
    };
    Ok(page(&zeta.name, &zeta.description, body))
}

/// A streaming core: its budget, a run of it, and what it had learned by the end.
pub fn stream_page(
    model: &ModelFile,
    estimate: Option<&Estimate>,
    run: Option<&Trace>,
) -> Result<String> {
    let config = model.config.cla()?;
    let body = html! {
        @if let Some(run) = run { .tiles { (run::tiles(run)) } }
        @if let Some(estimate) = estimate { .tiles { (budget::tiles(estimate, Unit::STEP)) } }
        @if let Some(run) = run { (run::sections(config, run)) }
        (learned::section(model)?)
        @if let Some(estimate) = estimate { (budget::sections(estimate)) }
        (listing("Config", &model.config))
    };
    Ok(page(&config.name, &config.description, body))
}

/// The front of a search, or the limits that left it empty.
pub fn search_page(search: &Search) -> String {
    let base = &search.base;
    let body = html! {
        (front::sections(search))
        (listing("Starting config", &search.base))
    };
    page(&format!("Designs around {}", base.name()), base.description(), body)
}
