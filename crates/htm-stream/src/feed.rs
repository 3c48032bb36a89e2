//! Steps, one at a time, from a file, a pipe or a built-in series.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use htm_config::ClaConfig;
use htm_data::series::{Reader, Request, Row, Survey};
use htm_model::cla::Input;

use crate::{Scaling, Signal, Step};

/// The most rows that are held in memory together. A [`Feed`] has no limit.
pub const MAX_LOADED_ROWS: usize = 2_000_000;

enum Rows {
    Read(Box<Reader>),
    Made(Signal, Box<dyn Iterator<Item = Row>>),
}

/// An iterator over the steps of a series, in constant memory.
pub struct Feed {
    rows: Rows,
    scaling: Scaling,
    left: Option<u64>,
    /// Whether the rows may have to be waited for.
    is_live: bool,
}

impl Feed {
    /// Checks the whole file first, and takes from it the ranges that `scaling` lacks. `request`
    /// is [`Scaling::request`], with any spellings that the caller knows.
    pub fn file(path: &Path, request: &Request, scaling: Scaling) -> Result<Feed> {
        Feed::named_file(path, &path.display().to_string(), request, scaling)
    }

    /// The same, for a file that errors call `name`.
    pub fn named_file(
        path: &Path,
        name: &str,
        request: &Request,
        mut scaling: Scaling,
    ) -> Result<Feed> {
        let survey = Survey::of(path, name, request)?;
        scaling.take_ranges(&survey.ranges).with_context(|| name.to_owned())?;
        let feed = Feed::pipe(File::open(path)?, name, &survey.request, scaling)?;
        Ok(Feed { left: Some(survey.rows), is_live: false, ..feed })
    }

    /// Reads `input` once, as it arrives. `scaling` has to know every range.
    pub fn pipe(
        input: impl Read + 'static,
        name: &str,
        request: &Request,
        scaling: Scaling,
    ) -> Result<Feed> {
        Ok(Feed {
            rows: Rows::Read(Reader::new(input, name, request)?.into()),
            scaling,
            left: None,
            is_live: true,
        })
    }

    /// So many steps of a built-in series. If `scaling` was resumed, so is the series.
    pub fn signal(signal: Signal, steps: u64, seed: u64, mut scaling: Scaling) -> Result<Feed> {
        let columns = 0..scaling.field_names().len();
        scaling
            .take_ranges(&columns.map(|column| Some(signal.range(column))).collect::<Vec<_>>())?;
        let rows = signal.rows(&scaling, seed)?.skip(scaling.steps() as usize);
        Ok(Feed {
            rows: Rows::Made(signal, Box::new(rows)),
            scaling,
            left: Some(steps),
            is_live: false,
        })
    }

    /// Passes over rows, which neither the core nor the scaling sees.
    pub fn pass_over(&mut self, rows: u64) -> Result<()> {
        for _ in 0..rows {
            let is_there = match &mut self.rows {
                Rows::Read(reader) => reader.next_row()?.is_some(),
                Rows::Made(_, rows) => rows.next().is_some(),
            };
            ensure!(is_there, "the series has fewer than {rows} rows to skip");
        }
        if let Rows::Read(_) = self.rows {
            self.left = self.left.map(|left| left.saturating_sub(rows));
        }
        Ok(())
    }

    /// Ends after at most this many more steps.
    pub fn limit(&mut self, steps: u64) {
        self.left = Some(self.left.map_or(steps, |left| left.min(steps)));
    }

    /// The steps to come, unless they come through a pipe.
    pub fn known_length(&self) -> Option<u64> {
        self.left.filter(|_| !self.is_live)
    }

    /// Whether the next step can be had without waiting.
    pub fn is_ready(&self) -> bool {
        !self.is_live || self.reader().is_some_and(Reader::has_row_ready)
    }

    /// The reader, unless the series is built in.
    pub fn reader(&self) -> Option<&Reader> {
        if let Rows::Read(reader) = &self.rows { Some(reader) } else { None }
    }

    /// What is fed, in a few words: each column, and its range.
    pub fn describe(&self) -> String {
        let names = match &self.rows {
            Rows::Read(reader) => reader.columns(),
            Rows::Made(signal, _) if self.scaling.ranges().iter().any(Option::is_some) => {
                return format!("built-in {}", signal.name());
            }
            Rows::Made(..) => return "built-in patterns".to_owned(),
        };
        let columns = names.iter().zip(self.scaling.ranges()).filter(|(name, _)| !name.is_empty());
        let columns = columns.map(|(name, range)| match range {
            Some(range) => format!("column {name:?} in {range}"),
            None => format!("column {name:?}"),
        });
        columns.collect::<Vec<_>>().join(", ")
    }

    /// How the rows so far were scaled.
    pub fn scaling(&mut self) -> &mut Scaling {
        &mut self.scaling
    }

    /// The scaling, with its place in the series, ready to be saved.
    pub fn marked(&mut self) -> &Scaling {
        if let Rows::Read(reader) = &self.rows {
            self.scaling.set_bookmark(reader.bookmark());
        }
        &self.scaling
    }

    /// Reads all the steps into memory.
    pub fn load(mut self) -> Result<Series> {
        let too_long = || format!("the series has over {MAX_LOADED_ROWS} rows; pass --limit");
        ensure!(self.left.is_none_or(|left| left <= MAX_LOADED_ROWS as u64), too_long());
        let steps = self.by_ref().take(MAX_LOADED_ROWS + 1).collect::<Result<Vec<_>>>()?;
        ensure!(steps.len() <= MAX_LOADED_ROWS, too_long());
        Ok(Series { steps, scaling: self.marked().clone() })
    }
}

impl Iterator for Feed {
    type Item = Result<Step>;

    fn next(&mut self) -> Option<Result<Step>> {
        if let Some(left) = &mut self.left {
            *left = left.checked_sub(1)?;
        }
        Some(match &mut self.rows {
            Rows::Made(_, rows) => self.scaling.step(&rows.next()?),
            Rows::Read(reader) => match reader.next_row().transpose()? {
                Ok(row) => {
                    let (line, step) = (row.line, self.scaling.step(row));
                    step.with_context(|| format!("{}: line {line}", reader.name()))
                }
                Err(error) => Err(error),
            },
        })
    }
}

/// A whole series in memory. Its words depend on the kinds and ranges of the fields alone, so
/// they serve every config that has the same.
#[derive(Clone, Debug)]
pub struct Series {
    /// One for each row.
    pub steps: Vec<Step>,
    /// How they were scaled.
    pub scaling: Scaling,
}

impl Series {
    /// Reads a file as `htmgen stream` does without options.
    pub fn read(config: &ClaConfig, path: &Path) -> Result<Series> {
        let scaling = Scaling::new(config);
        Feed::file(path, &scaling.request(), scaling)?.load()
    }

    /// What a core takes.
    pub fn inputs(&self) -> Vec<Input> {
        self.steps.iter().map(|step| step.input.clone()).collect()
    }
}

/// How many of so many steps come before the last `fraction` of them.
pub fn before_holdout(steps: usize, fraction: f64) -> Result<usize> {
    let held = (fraction * steps as f64).round();
    ensure!(
        held >= 1.0 && held < steps as f64,
        "--holdout {fraction} of {steps} rows leaves none to learn from or none to score; give a \
         fraction such as 0.2"
    );
    Ok(steps - held as usize)
}
