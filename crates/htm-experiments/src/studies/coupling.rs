//! The direction of coupling, by the L-index of two series and of their codes.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::value_parser;
use htm_config::ClaConfig;
use htm_config::cla::FieldKind;
use htm_cosim::cla::Input;
use htm_data::series::{Cell, Kind, Reader, Request, Wanted};
use htm_data::signals::Lorenz;
use htm_report::Plot;
use htm_stream::Span;

use super::{mean, tally};
use crate::l_index::{Codes, DelayVectors, LIndex, Settings, l_index};
use crate::{Findings, Options, Work};

const COUPLINGS: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 10.0];
const STEPS: usize = 6000;
const MOST_ROWS: usize = 200_000;
/// A user's Y is also rotated by each multiple of this part of its length, to show chance.
const ROTATIONS: usize = 10;
const SOURCES: [&str; 2] = ["Series", "Codes"];

/// The options of this study alone.
#[derive(Clone, Debug, clap::Args)]
pub struct Analysis {
    /// A CSV file with two series of your own, in place of two Lorenz systems.
    #[arg(long, value_name = "FILE", requires_all = ["x", "y"])]
    pub data: Option<PathBuf>,
    /// The column of X: its name, or its number from 1.
    #[arg(long, value_name = "COLUMN", requires = "data")]
    pub x: Option<String>,
    /// The column of Y.
    #[arg(long, value_name = "COLUMN", requires = "data")]
    pub y: Option<String>,
    /// The values in a state.
    #[arg(long, default_value_t = Self::USUAL.dimension, value_parser = value_parser!(u8).range(1..=16))]
    pub dimension: u8,
    /// The steps between them.
    #[arg(long, default_value_t = Self::USUAL.lag, value_parser = value_parser!(u8).range(1..))]
    pub lag: u8,
}

impl Analysis {
    /// The defaults.
    pub const USUAL: Analysis = Analysis { data: None, x: None, y: None, dimension: 8, lag: 6 };

    /// The index of two series, and that of their codes in a core's spatial pooler.
    pub fn measure(
        &self,
        pair: &[Vec<f64>; 2],
        (options, seed): (&Options, u64),
        work: &mut Work,
    ) -> Result<[LIndex; 2]> {
        let (dimension, lag) = (usize::from(self.dimension), usize::from(self.lag));
        let span = (dimension - 1) * lag;
        // States that share values are near in both systems for no reason but that.
        let usual = Settings::default();
        let settings = Settings { exclusion: usual.exclusion.max(span), ..usual };
        let [x, y] = pair.each_ref().map(|series| DelayVectors::new(series, dimension, lag));
        let of_series = l_index(&x?, &y?, settings)?;

        let mut config = options.config("coder")?;
        let is_one_scalar = matches!(&config.fields[..], [it] if it.kind == FieldKind::Scalar);
        ensure!(is_one_scalar, "codes need a config with one scalar field");
        config.fields[0].delays = (0..dimension).map(|tap| tap * lag).collect();
        let [x, y] = pair.each_ref().map(|series| codes(series, &config, (options, seed), work));
        let [x, y] = [x?, y?].map(|mut codes| Codes(codes.split_off(span)));
        Ok([of_series, l_index(&x, &y, settings)?])
    }
}

/// The active columns of each step.
fn codes(
    series: &[f64],
    config: &ClaConfig,
    (options, seed): (&Options, u64),
    work: &mut Work,
) -> Result<Vec<Vec<u16>>> {
    let ends = [f64::min, f64::max].map(|end| series.iter().copied().fold(series[0], end));
    let (span, mut core) = (Span::around(ends[0], ends[1]), options.subject(config, seed)?);
    let code = |&value: &f64| {
        let output = core.step(&Input::words(&[span.word(value)]))?;
        Ok(output.columns.iter().map(|active| active.column).collect())
    };
    let codes = series.iter().map(code).collect::<Result<_>>()?;
    *work += core.finish()?;
    Ok(codes)
}

/// x of a Lorenz system, and x of an equal one that it drives. Only the coupling tells them apart.
pub fn driver_and_driven(coupling: f64, seed: u64) -> [Vec<f64>; 2] {
    let points = Lorenz::CLASSIC.driving(Lorenz::CLASSIC, coupling, seed).take(STEPS);
    let (driver, driven) = points.map(|[driver, driven]| (driver[0], driven[0])).unzip();
    [driver, driven]
}

/// The user's two series, or else two Lorenz systems at several couplings.
pub fn study(options: &Options, analysis: &Analysis) -> Result<Findings> {
    match &analysis.data {
        Some(path) => of_file(options, analysis, &read(path, [&analysis.x, &analysis.y])?),
        None => of_lorenz(options, analysis),
    }
}

fn of_lorenz(options: &Options, analysis: &Analysis) -> Result<Findings> {
    let head = ["Series: L(X|Y)", "L(Y|X)", "Right", "Codes: L(X|Y)", "L(Y|X)", "Right"];
    let mut findings = Findings::default();
    findings.row("Coupling", head.map(|cell| cell.replace('|', "\\|")));
    let mut points = Vec::new();
    for coupling in COUPLINGS {
        let work = &mut findings.work;
        let run =
            |seed| analysis.measure(&driver_and_driven(coupling, seed), (options, seed), work);
        let runs = options.seeds().map(run).collect::<Result<Vec<_>>>()?;
        let means = [0, 1].map(|source| LIndex {
            x_given_y: mean(runs.iter().map(|run| run[source].x_given_y)),
            y_given_x: mean(runs.iter().map(|run| run[source].y_given_x)),
        });
        let cells = [0, 1].map(|source| {
            let [forward, back] = cells(means[source]);
            [forward, back, tally(runs.iter().map(|run| run[source].direction() > 0.0))]
        });
        findings.row(&coupling.to_string(), cells.into_iter().flatten());
        points.push((coupling, means));
    }
    findings.remarks.push("X drives Y, so L(X|Y) > L(Y|X) is right.".into());
    findings.plots.push(("l-index", plot("X drives Y", "coupling", &points)));
    Ok(findings)
}

fn of_file(options: &Options, analysis: &Analysis, pair: &[Vec<f64>; 2]) -> Result<Findings> {
    let mut findings = Findings::new(&["", "L(X\\|Y)", "L(Y\\|X)", "Difference", "By chance"]);
    let mut points = Vec::new();
    for rotation in 0..ROTATIONS {
        let (mut pair, rows) = (pair.clone(), rotation * pair[1].len() / ROTATIONS);
        pair[1].rotate_left(rows);
        let seed = options.seed.into();
        points.push((rows as f64, analysis.measure(&pair, (options, seed), &mut findings.work)?));
    }
    for (source, name) in SOURCES.iter().enumerate() {
        let index = points[0].1[source];
        let chance =
            points[1..].iter().map(|it| it.1[source].direction().abs()).fold(0.0, f64::max);
        let differences = [format!("{:+.3}", index.direction()), format!("up to {chance:.3}")];
        findings.row(name, cells(index).into_iter().chain(differences));
    }
    findings.remarks.push(
        "A difference well above chance means that X drives Y; well below, the reverse.".into(),
    );
    findings.plots.push(("l-index-data", plot("Y out of step", "rows that Y is rotated", &points)));
    Ok(findings)
}

fn cells(index: LIndex) -> [String; 2] {
    [index.x_given_y, index.y_given_x].map(|figure| format!("{figure:.3}"))
}

fn plot(title: &str, x_title: &str, points: &[(f64, [LIndex; 2])]) -> Plot {
    let mut plot = Plot::new(title, x_title, "L-index");
    for (source, name) in SOURCES.iter().enumerate() {
        let points = points.iter().map(|(x, indices)| (*x, indices[source]));
        plot = plot
            .line(&format!("{name}, L(X|Y)"), points.clone().map(|(x, it)| (x, it.x_given_y)))
            .line(&format!("{name}, L(Y|X)"), points.map(|(x, it)| (x, it.y_given_x)));
    }
    plot
}

fn read(path: &Path, columns: [&Option<String>; 2]) -> Result<[Vec<f64>; 2]> {
    let wanted = |(name, column): (&str, &Option<String>)| Wanted {
        column: column.clone(),
        ..Wanted::new(name, Kind::Number)
    };
    let fields = ["x", "y"].into_iter().zip(columns).map(wanted).collect();
    let mut reader = Reader::open(path, &Request { fields, ..Request::default() })?;
    let (mut x, mut y, name) = (Vec::new(), Vec::new(), path.display());
    while let Some(row) = reader.next_row()? {
        let [Cell::Number(in_x), Cell::Number(in_y)] = row.cells[..] else {
            bail!("{name}, line {}: a value is missing; fill the gap or cut the file", row.line);
        };
        ensure!(x.len() < MOST_ROWS, "{name} has more than {MOST_ROWS} rows; take a part of it");
        x.push(in_x);
        y.push(in_y);
    }
    Ok([x, y])
}
