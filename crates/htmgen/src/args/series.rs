//! Which series a cla core is fed, and how it is read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use htm_data::LabelColumn;
use htm_data::series::{Calendar, Dates, Decimal, Request};
use htm_stream::{Feed, Scaling, Signal, Span};
use tether::Scratch;

use crate::output::note;

/// The most of a pipe that is kept, to find a range that nobody gave.
const MAX_KEPT_BYTES: u64 = 1 << 30;

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Series, for a cla core")]
pub struct SeriesArgs {
    /// The column, by name or number, of the first field or of FIELD; may be repeated
    #[arg(long, value_name = "[FIELD=]COLUMN")]
    column: Vec<String>,
    /// The column of the timestamps
    #[arg(long, value_name = "COLUMN")]
    time_column: Option<String>,
    /// The range of the first field or of FIELD [default: the config's, or else the file's]
    #[arg(long, value_name = "[FIELD=]LO..HI", allow_hyphen_values = true, value_parser = parse_range)]
    range: Vec<(Option<String>, Span)>,
    /// Timestamps in doubt: day-first, month-first, seconds, spreadsheet, a strptime pattern...
    #[arg(long, value_name = "SPELLING")]
    dates: Option<Dates>,
    /// The decimal mark, where it is in doubt: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// A built-in series in place of --data: sine, lorenz or regimes
    #[arg(long, value_name = "NAME", conflicts_with = "data")]
    pub(super) signal: Option<Signal>,
}

fn parse_range(text: &str) -> Result<(Option<String>, Span)> {
    let (field, span) = text.rsplit_once('=').map_or((None, text), |(f, span)| (Some(f), span));
    Ok((field.map(String::from), span.parse()?))
}

/// The options that images and series share.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// `-` is standard input, and `None` a built-in series.
    pub data: Option<&'a Path>,
    pub label_column: Option<&'a LabelColumn>,
    pub skip: u64,
    pub limit: Option<u64>,
    pub seed: u64,
}

impl SeriesArgs {
    pub fn feed(&self, origin: Origin, mut scaling: Scaling) -> Result<Feed> {
        let request = self.apply(origin.label_column, &mut scaling)?;
        let mut feed = match origin.data {
            Some(path) => read(path, &request, scaling)?,
            None => {
                ensure!(
                    self.signal.is_some() || !scaling.has_read(),
                    "this model was not trained on a built-in series; give its series with --data FILE"
                );
                let signal = self.signal.unwrap_or(Signal::suiting(scaling.config()));
                let steps = origin.limit.unwrap_or(signal.usual_steps());
                Feed::signal(signal, steps, origin.seed, scaling)?
            }
        };
        if let Some(reader) = feed.reader().filter(|reader| !reader.has_time())
            && request.calendar > Calendar::Order
        {
            note(format_args!(
                "note: {} has no timestamps, so the fields of time stay empty; if it has, name \
                 them with --time-column",
                reader.name()
            ));
        }
        feed.pass_over(origin.skip)?;
        if let Some(limit) = origin.limit {
            feed.limit(limit);
        }
        Ok(feed)
    }

    pub(super) fn choose_ranges(&self, scaling: &mut Scaling) -> Result<()> {
        for (field, span) in &self.range {
            scaling.choose_range(field.as_deref(), *span).context("--range")?;
        }
        Ok(())
    }

    fn apply(&self, label_column: Option<&LabelColumn>, scaling: &mut Scaling) -> Result<Request> {
        for choice in &self.column {
            let (field, column) =
                choice.split_once('=').map_or((None, &choice[..]), |(f, column)| (Some(f), column));
            scaling.choose_column(field, column).context("--column")?;
        }
        if let Some(column) = label_column {
            ensure!(scaling.config().classifier.is_some(), "--label-column needs a classifier");
            let column = match column {
                LabelColumn::First => "1",
                LabelColumn::Last => "last",
                LabelColumn::Named(name) => name,
            };
            scaling.choose_column(Some("label"), column)?;
        }
        if let Some(column) = &self.time_column {
            scaling.choose_time_column(column);
        }
        self.choose_ranges(scaling)?;
        Ok(Request { dates: self.dates.clone(), decimal: self.decimal, ..scaling.request() })
    }
}

fn read(path: &Path, request: &Request, scaling: Scaling) -> Result<Feed> {
    let (name, input): (_, Box<dyn Read>) = if path == "-" {
        ("standard input".to_owned(), Box::new(io::stdin()))
    } else if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        let name = path.display().to_string();
        (name.clone(), Box::new(File::open(path).context(name)?))
    } else {
        return Feed::file(path, request, scaling);
    };
    if !scaling.needs_ranges() {
        return Feed::pipe(input, &name, request, scaling);
    }
    note(format_args!(
        "note: reading {name} to its end, to find its range; with --range LO..HI, each row is \
         answered as it comes"
    ));
    let scratch = Scratch::new()?;
    let copy = scratch.path().join("series");
    let kept = io::copy(&mut input.take(MAX_KEPT_BYTES), &mut File::create(&copy)?);
    let kept = kept.with_context(|| format!("cannot keep a copy of {name}"))?;
    ensure!(kept < MAX_KEPT_BYTES, "{name} is over 1 GiB, and has no range; pass --range LO..HI");
    // The open file outlives its folder.
    Feed::named_file(&copy, &name, request, scaling)
}
