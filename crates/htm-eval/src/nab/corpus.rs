//! NAB's series with their labelled windows, and a core's alarms on them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use htm_config::ClaConfig;
use htm_config::cla::Anomaly;
use htm_data::series::{Cell, Kind, Reader, Request, Time, Wanted};
use htm_model::cla::Output;
use htm_stream::{HoldOff, Series};

use super::{Detections, Tally};

/// The first line of a file of results.
pub const RESULTS_HEADER: &str = "timestamp,value,anomaly_score,raw_score,label\n";
const WINDOWS: &str = "labels/combined_windows.json";
const MAX_LABEL_BYTES: u64 = 16 << 20;

/// A folder that is laid out as NAB's repository is.
#[derive(Clone, Debug)]
pub struct Corpus {
    /// In the order of their names.
    pub files: Vec<Labelled>,
}

/// One series of a [`Corpus`].
#[derive(Clone, Debug)]
pub struct Labelled {
    /// Its path below `data/`.
    pub name: String,
    path: PathBuf,
    windows: Vec<[Time; 2]>,
}

impl Corpus {
    /// Reads the labels.
    pub fn open(folder: &Path) -> Result<Corpus> {
        let labels = folder.join(WINDOWS);
        ensure!(
            labels.is_file(),
            "{} has no {WINDOWS}; name the top folder of a copy of github.com/numenta/NAB",
            folder.display()
        );
        let read = || {
            ensure!(
                labels.metadata()?.len() <= MAX_LABEL_BYTES,
                "it is over {MAX_LABEL_BYTES} bytes"
            );
            let text = fs::read_to_string(&labels)?;
            let all: BTreeMap<String, Vec<[String; 2]>> =
                serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
            ensure!(!all.is_empty(), "it names no series");
            all.into_iter().map(|(name, windows)| Labelled::new(folder, name, &windows)).collect()
        };
        Ok(Corpus { files: read().with_context(|| labels.display().to_string())? })
    }
}

impl Labelled {
    fn new(folder: &Path, name: String, windows: &[[String; 2]]) -> Result<Labelled> {
        let is_below =
            Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        let path = folder.join("data").join(&name);
        ensure!(is_below && path.is_file(), "it names {name:?}, which is no file below data/");
        let time = |text: &String| {
            Time::parse(text).with_context(|| format!("{text:?} is not a timestamp"))
        };
        let windows = windows.iter().map(|[start, end]| Ok([time(start)?, time(end)?]));
        Ok(Labelled { name, path, windows: windows.collect::<Result<_>>()? })
    }

    /// Reads the series, scaled by its own least and greatest value unless the config has a range.
    pub fn read(&self, config: &ClaConfig) -> Result<Benchmark> {
        let series = Series::read(config, &self.path)?;
        let times: Vec<_> = series.steps.iter().map(|step| Time::parse(&step.timestamp)).collect();
        Ok(Benchmark { windows: self.rows(&times)?, series })
    }

    /// Where a detector's results for this series are, below its folder of results.
    pub fn results_path(&self, detector: &str) -> PathBuf {
        let name = Path::new(&self.name);
        name.with_file_name(format!(
            "{detector}_{}",
            name.file_name().unwrap_or_default().display()
        ))
    }

    /// Reads any detector's results for this series.
    pub fn read_results(&self, path: &Path) -> Result<Detections> {
        let name = "anomaly_score";
        let score = Wanted { column: Some(name.into()), ..Wanted::new(name, Kind::Number) };
        let mut reader =
            Reader::open(path, &Request { fields: vec![score], ..Request::default() })?;
        let (mut times, mut scores) = (Vec::new(), Vec::new());
        while let Some(row) = reader.next_row()? {
            times.push(row.time);
            scores.push(if let Cell::Number(score) = row.cells[0] { score } else { 0.0 });
        }
        Ok(Detections { windows: self.rows(&times)?, scores })
    }

    fn rows(&self, times: &[Option<Time>]) -> Result<Vec<RangeInclusive<usize>>> {
        let rows = self.windows.iter().map(|&[start, end]| {
            let is_within =
                |time: &Option<Time>| time.is_some_and(|time| (start..=end).contains(&time));
            Some(times.iter().position(is_within)?..=times.iter().rposition(is_within)?)
        });
        let rows = rows
            .collect::<Option<Vec<_>>>()
            .filter(|rows| rows.is_sorted_by(|a, b| a.end() < b.start()));
        rows.with_context(|| format!("{}: each window needs rows of its own, in order", self.name))
    }
}

/// A series that is ready to run.
#[derive(Clone, Debug)]
pub struct Benchmark {
    /// Its steps.
    pub series: Series,
    /// Its labelled rows.
    pub windows: Vec<RangeInclusive<usize>>,
}

/// What the benchmark needs of a step's answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// The plain anomaly score.
    pub anomaly: f64,
    /// The anomaly level.
    pub level: u8,
    /// Whether the range rule fired.
    pub out_of_range: bool,
    /// The core's alarm.
    pub alarm: bool,
}

impl From<&Output> for Verdict {
    fn from(output: &Output) -> Verdict {
        let Output { level, out_of_range, alarm, .. } = *output;
        Verdict { anomaly: output.anomaly(), level, out_of_range, alarm }
    }
}

impl Benchmark {
    /// The core's own alarms.
    pub fn tally(&self, verdicts: &[Verdict]) -> Tally {
        self.tally_of(verdicts.iter().map(|verdict| verdict.alarm))
    }

    /// The alarms that the core would have raised with another alarm level or hold-off, or
    /// without the range rule. None of these changes what it learns.
    pub fn tally_with(&self, verdicts: &[Verdict], anomaly: &Anomaly) -> Tally {
        let mut hold_off = HoldOff::default();
        self.tally_of(verdicts.iter().zip(&self.series.steps).map(|(verdict, step)| {
            let is_event = verdict.level >= anomaly.level_in_force()
                || (verdict.out_of_range && anomaly.range_rule);
            step.value != Cell::Missing && hold_off.step(is_event, anomaly)
        }))
    }

    fn tally_of(&self, alarms: impl Iterator<Item = bool>) -> Tally {
        Detections { windows: self.windows.clone(), scores: alarms.map(f64::from).collect() }
            .tally(1.0)
    }

    /// The file that NAB's own scorer takes. Its anomaly score is the alarm.
    pub fn results(&self, verdicts: &[Verdict]) -> String {
        let mut text = RESULTS_HEADER.to_owned();
        for (row, (step, verdict)) in self.series.steps.iter().zip(verdicts).enumerate() {
            let label = u8::from(self.windows.iter().any(|window| window.contains(&row)));
            let value = step.number().map_or(String::new(), |value| value.to_string());
            let (time, alarm) = (step.timestamp.replace([',', '"'], " "), u8::from(verdict.alarm));
            writeln!(text, "{time},{value},{alarm}.0,{},{label}", verdict.anomaly).ok();
        }
        text
    }
}
