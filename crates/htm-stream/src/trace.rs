//! The record of a run of any length, in constant memory: its scores, and enough to draw it.

use std::collections::{BTreeMap, VecDeque};

use htm_model::cla::{ActiveColumn, Output};

use crate::{Errors, Feed, Hits, Note, Span, Step};

/// When there are this many stretches, neighbours are joined.
const MOST_STRETCHES: usize = 2048;
const RECENT_STEPS: usize = 240;
const LISTED_ALARMS: usize = 50;
/// Neighbouring columns are counted together, in at most this many bands.
const MOST_BANDS: usize = 128;

/// The least and greatest of some numbers. Both are NaN until there is one.
pub type Extremes = [f64; 2];

fn joined(a: Extremes, b: Extremes) -> Extremes {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Neighbouring steps, taken together.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// The index of the first.
    pub first: u64,
    /// How many there are.
    pub steps: u64,
    /// The first field.
    pub value: Extremes,
    /// The forecasts for these steps, at the first horizon.
    pub forecast: Extremes,
    /// The sum of the plain anomaly scores.
    pub anomaly: f64,
    /// The highest anomaly level.
    pub level: u8,
    /// Whether any raised an alarm.
    pub alarm: bool,
    /// How often each band of columns was active.
    pub bands: Vec<u64>,
}

impl Stretch {
    fn take(&mut self, next: &Stretch) {
        self.steps += next.steps;
        self.value = joined(self.value, next.value);
        self.forecast = joined(self.forecast, next.forecast);
        self.anomaly += next.anomaly;
        self.level = self.level.max(next.level);
        self.alarm |= next.alarm;
        self.bands.iter_mut().zip(&next.bands).for_each(|(own, more)| *own += more);
    }
}

/// One step in full.
#[derive(Clone, Debug)]
pub struct Moment {
    /// As in [`Step`].
    pub index: u64,
    /// As written.
    pub timestamp: String,
    /// The first field, or NaN.
    pub value: f64,
    /// The forecast for this step, or NaN.
    pub forecast: f64,
    /// The anomaly level.
    pub level: u8,
    /// Whether it raised an alarm.
    pub alarm: bool,
    /// The active columns.
    pub columns: Vec<ActiveColumn>,
}

/// What a run came to.
#[derive(Clone, Debug)]
pub struct Trace {
    /// What was fed, in a few words.
    pub source: String,
    /// How many steps there were.
    pub steps: u64,
    /// At each horizon.
    pub errors: Vec<Errors>,
    /// The classifier's score.
    pub hits: Hits,
    /// How many rows had each note, and the index of the first.
    pub notes: BTreeMap<Note, (u64, u64)>,
    /// How many alarms there were.
    pub alarm_count: u64,
    /// The first of them.
    pub alarms: Vec<Moment>,
    /// The last steps.
    pub recent: VecDeque<Moment>,
    /// The whole run.
    pub stretches: Vec<Stretch>,
    /// The first timestamp, or nothing.
    pub start: String,
    /// How many columns a band has.
    pub band: usize,
    bands: usize,
    stretch_steps: u64,
    is_halved: bool,
    span: Span,
    forecasts: VecDeque<f64>,
}

impl Trace {
    /// For the steps that `feed` has left. Where their number is known, the first half is for
    /// learning and only the second is scored.
    pub fn new(feed: &mut Feed) -> Trace {
        let (source, half) = (feed.describe(), feed.known_length().map(|steps| steps as usize / 2));
        let (config, unscored) = (feed.scaling().config().clone(), half.unwrap_or(0));
        let columns = config.layers[0].pooler.columns;
        let band = columns.div_ceil(MOST_BANDS);
        Trace {
            source,
            steps: 0,
            errors: config.horizons().iter().map(|&ahead| Errors::new(ahead, unscored)).collect(),
            hits: Hits::new(config.classifier.map_or(0, |it| it.horizon), unscored),
            notes: BTreeMap::new(),
            alarm_count: 0,
            alarms: Vec::new(),
            recent: VecDeque::new(),
            stretches: Vec::new(),
            start: String::new(),
            band,
            bands: columns.div_ceil(band),
            stretch_steps: 1,
            is_halved: half.is_some(),
            span: feed.scaling().span(),
            forecasts: vec![f64::NAN; config.horizons().first().copied().unwrap_or(0)].into(),
        }
    }

    /// Which steps the scores are of.
    pub fn scored_part(&self) -> &'static str {
        if self.is_halved { "second half" } else { "all steps" }
    }

    /// Takes a step, and the core's answer.
    pub fn add(&mut self, step: &Step, output: &Output) {
        self.steps += 1;
        if self.start.is_empty() {
            self.start.clone_from(&step.timestamp);
        }
        for (errors, &word) in self.errors.iter_mut().zip(&output.predictions) {
            errors.add(step.number(), self.span.value(word));
        }
        self.hits.add(step, output);
        for &note in &step.notes {
            self.notes.entry(note).or_insert((0, step.index)).0 += 1;
        }
        self.forecasts.extend(output.predictions.first().map(|&word| self.span.value(word)));
        let moment = Moment {
            index: step.index,
            timestamp: step.timestamp.clone(),
            value: step.number().unwrap_or(f64::NAN),
            forecast: self.forecasts.pop_front().unwrap_or(f64::NAN),
            level: output.level,
            alarm: output.alarm,
            columns: output.columns.clone(),
        };
        self.extend_stretches(&moment, output.anomaly());
        self.alarm_count += u64::from(output.alarm);
        if output.alarm && self.alarms.len() < LISTED_ALARMS {
            self.alarms.push(moment.clone());
        }
        if self.recent.len() == RECENT_STEPS {
            self.recent.pop_front();
        }
        self.recent.push_back(moment);
    }

    fn extend_stretches(&mut self, moment: &Moment, anomaly: f64) {
        let Moment { index: first, value, forecast, level, alarm, .. } = *moment;
        let mut bands = vec![0; self.bands];
        moment.columns.iter().for_each(|active| bands[usize::from(active.column) / self.band] += 1);
        let (value, forecast) = ([value; 2], [forecast; 2]);
        let own = Stretch { first, steps: 1, value, forecast, anomaly, level, alarm, bands };
        if let Some(last) = self.stretches.last_mut().filter(|last| last.steps < self.stretch_steps)
        {
            return last.take(&own);
        }
        if self.stretches.len() == MOST_STRETCHES {
            self.stretches = self.at_most(MOST_STRETCHES / 2);
            self.stretch_steps *= 2;
        }
        self.stretches.push(own);
    }

    /// The whole run in at most `count` stretches.
    pub fn at_most(&self, count: usize) -> Vec<Stretch> {
        let groups = self.stretches.chunks(self.stretches.len().div_ceil(count).max(1));
        let join = |group: &[Stretch]| {
            let mut whole = group[0].clone();
            group[1..].iter().for_each(|next| whole.take(next));
            whole
        };
        groups.map(join).collect()
    }
}
