//! Which column feeds each field, and how its values become words.

use anyhow::{Context, Result, bail, ensure};
use htm_config::ClaConfig;
use htm_config::cla::{Field, FieldKind};
use htm_data::series::{Bookmark, Calendar, Cell, Kind, Order, Request, Row, Wanted};
use htm_model::ModelFile;
use htm_model::cla::{Input, Output, Value};
use serde::{Deserialize, Serialize};

use crate::words::{bits, index, time_word};
use crate::{Alarms, Note, Span, Step};

/// The name of a first field that the config leaves unnamed. Any lone column will do for it.
const VALUE: &str = "value";
const LABEL: &str = "label";

/// All that a host has to know and remember to feed a core.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    config: ClaConfig,
    /// For each field, its place among the wanted columns. A field of time has none.
    places: Vec<Option<usize>>,
    kept: Kept,
    wanted: Vec<Wanted>,
    /// The labels, in the order of their classes.
    pub class_names: Vec<String>,
}

/// The part that a model file holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    steps: u64,
    spans: Vec<Option<Span>>,
    categories: Vec<Vec<String>>,
    columns: Vec<Option<String>>,
    time_column: Option<String>,
    bookmark: Bookmark,
    alarms: Alarms,
    /// Whether any row came from a file or a pipe.
    has_read: bool,
}

impl Scaling {
    /// For a core at power-up, with the ranges and columns that its config names.
    pub fn new(config: &ClaConfig) -> Scaling {
        let mut wanted = Vec::<Wanted>::new();
        let mut place_of = |(index, field): (usize, &Field)| {
            let kind = match field.kind {
                FieldKind::Scalar | FieldKind::Cyclic => Kind::Number,
                FieldKind::Category | FieldKind::Bits => Kind::Text,
                _ => return None,
            };
            let unnamed = if wanted.is_empty() { VALUE.into() } else { format!("field{index}") };
            let name = field.column.clone().unwrap_or(unnamed);
            let known = wanted.iter().position(|own| own.name == name && own.kind == kind);
            known.or_else(|| {
                let column = field.column.clone().filter(|name| name != VALUE);
                wanted.push(Wanted { column, ..Wanted::new(&name, kind) });
                Some(wanted.len() - 1)
            })
        };
        let places = config.fields.iter().enumerate().map(&mut place_of).collect();
        if config.classifier.is_some() {
            wanted.push(Wanted { is_optional: true, ..Wanted::new(LABEL, Kind::Text) });
        }
        let span = |field: &Field| field.bounds().map(|(low, high)| Span::around(low, high));
        let kept = Kept {
            spans: config.fields.iter().map(span).collect(),
            categories: vec![Vec::new(); config.fields.len()],
            columns: wanted.iter().map(|wanted| wanted.column.clone()).collect(),
            ..Kept::default()
        };
        Scaling { config: config.clone(), places, kept, wanted, class_names: Vec::new() }
    }

    /// Goes on from where a saved run stopped.
    pub fn resume(model: &ModelFile) -> Result<Scaling> {
        let mut scaling = Scaling::new(model.config.cla()?);
        scaling.class_names.clone_from(&model.class_names);
        let Some(saved) = &model.stream else { return Ok(scaling) };
        let shape = |kept: &Kept| (kept.spans.len(), kept.categories.len(), kept.columns.len());
        let kept = Kept::deserialize(saved).ok().filter(|kept| shape(kept) == shape(&scaling.kept));
        scaling.kept = kept.context("the model's ranges do not fit its config; save it again")?;
        scaling.kept.has_read |= model.pixel_range.is_some();
        Ok(scaling)
    }

    /// The file from which [`Self::resume`] and a core with these tables go on.
    pub fn save(&self, tables: Vec<htm_model::Table>) -> ModelFile {
        ModelFile {
            config: htm_config::Config::Cla(self.config.clone()),
            class_names: self.class_names.clone(),
            pixel_range: None,
            mean_pixel: None,
            stream: Some(serde_json::to_value(&self.kept).expect("it is plain data")),
            tables,
        }
    }

    /// The core that is fed.
    pub fn config(&self) -> &ClaConfig {
        &self.config
    }

    /// The steps so far, with those before a run was resumed.
    pub fn steps(&self) -> u64 {
        self.kept.steps
    }

    /// Feeds the field of this name, or else the first, from a column's name or number.
    pub fn choose_column(&mut self, field: Option<&str>, column: &str) -> Result<()> {
        let place = self.place_named(field)?;
        self.kept.columns[place] = Some(column.to_owned());
        Ok(())
    }

    /// Takes the time from a column's name or number.
    pub fn choose_time_column(&mut self, column: &str) {
        self.kept.time_column = Some(column.to_owned());
    }

    /// Sets the range of the field of this name, or else of the first.
    pub fn choose_range(&mut self, field: Option<&str>, span: Span) -> Result<()> {
        let place = self.place_named(field)?;
        let Wanted { name, kind, .. } = &self.wanted[place];
        ensure!(*kind == Kind::Number, "the field {name:?} is no number, and has no range");
        for (own, _) in self.kept.spans.iter_mut().zip(&self.places).filter(|f| *f.1 == Some(place))
        {
            if let Some(own) = own.filter(|&own| self.kept.steps > 0 && own != span) {
                bail!("the core has learned {name:?} in the range {own}; keep it, or start afresh");
            }
            *own = Some(span);
        }
        Ok(())
    }

    fn place_named(&self, field: Option<&str>) -> Result<usize> {
        let names = self.field_names();
        let is_it = |&place: &usize| {
            let column = self.kept.columns[place].as_deref();
            field.is_none_or(|field| {
                names[place].eq_ignore_ascii_case(field) || column == Some(field)
            })
        };
        (0..names.len()).find(is_it).with_context(|| {
            format!("the config has no field {:?}; it has {names:?}", field.unwrap_or(VALUE))
        })
    }

    /// What options call the fields that columns feed, with the label last.
    pub fn field_names(&self) -> Vec<&str> {
        self.wanted.iter().map(|wanted| wanted.name.as_str()).collect()
    }

    /// The range of each of [`Self::field_names`].
    pub fn ranges(&self) -> Vec<Option<Span>> {
        let field = |place| self.places.iter().position(|&own| own == Some(place));
        (0..self.wanted.len()).map(|place| self.kept.spans[field(place)?]).collect()
    }

    /// Whether some field's range has yet to come from the data.
    pub fn needs_ranges(&self) -> bool {
        let mut fields = self.config.fields.iter().zip(&self.kept.spans);
        fields.any(|(field, span)| field.kind == FieldKind::Scalar && span.is_none())
    }

    /// Fills the missing ranges from the least and greatest number of each wanted column.
    pub(crate) fn take_ranges(&mut self, found: &[Option<(f64, f64)>]) -> Result<()> {
        for (span, place) in self.kept.spans.iter_mut().zip(&self.places) {
            let Some(place) = place.filter(|&at| self.wanted[at].kind == Kind::Number) else {
                continue;
            };
            let name = &self.wanted[place].name;
            let own = span.or(found[place].map(|(low, high)| Span::around(low, high)));
            *span =
                Some(own.with_context(|| format!("every value of the field {name:?} is missing"))?);
        }
        Ok(())
    }

    /// What to ask of a reader.
    pub fn request(&self) -> Request {
        let chosen = |(wanted, column): (&Wanted, &Option<String>)| Wanted {
            column: column.clone(),
            ..wanted.clone()
        };
        let calendars = self.config.fields.iter().map(|field| match field.kind {
            FieldKind::TimeOfDay => Calendar::TimeOfDay,
            FieldKind::Weekday | FieldKind::TimeOfWeek => Calendar::Date,
            _ => Calendar::Order,
        });
        Request {
            fields: self.wanted.iter().zip(&self.kept.columns).map(chosen).collect(),
            calendar: calendars.max().unwrap_or_default(),
            time_column: self.kept.time_column.clone(),
            after: self.kept.bookmark.clone(),
            ..Request::default()
        }
    }

    pub(crate) fn set_bookmark(&mut self, bookmark: Bookmark) {
        (self.kept.bookmark, self.kept.has_read) = (bookmark, true);
    }

    /// Whether the core has had rows from a file or a pipe, and not only a built-in series.
    pub fn has_read(&self) -> bool {
        self.kept.has_read
    }

    /// Whether a step raises an alarm, in the core or by the host's part of the range rule.
    pub fn alarm(&mut self, step: &Step, output: &Output) -> bool {
        self.kept.alarms.step(step, output, &self.config.anomaly)
    }

    /// The same scales and names, for another series from its start.
    pub fn rewound(mut self) -> Scaling {
        self.kept.steps = 0;
        self.kept.bookmark = Bookmark { timestamp: None, sequence: None, ..self.kept.bookmark };
        self
    }

    /// The names of a category field's values, in the order of their words.
    pub fn categories(&self, field: usize) -> &[String] {
        &self.kept.categories[field]
    }

    /// The range of one of the config's fields, if it has one yet.
    pub fn span_of(&self, field: usize) -> Option<Span> {
        self.kept.spans[field]
    }

    /// The range of the first field, or of a bare word if it has none.
    pub fn span(&self) -> Span {
        self.kept.spans[0].unwrap_or(Span::around(0.0, 65_535.0))
    }

    /// A prediction in the units of the series.
    pub fn value_of(&self, word: u16) -> f64 {
        self.span().value(word)
    }

    /// Scales a row that has a cell for each of [`Self::field_names`].
    pub fn step(&mut self, row: &Row) -> Result<Step> {
        ensure!(row.cells.len() == self.wanted.len(), "a row needs {} cells", self.wanted.len());
        let mut notes = match row.order {
            Order::Forward => Vec::new(),
            Order::Repeated => vec![Note::Repeated],
            Order::Backward => vec![Note::Backward],
            Order::Undated => vec![Note::Undated],
        };
        let values = (0..self.places.len()).map(|field| self.value(field, row, &mut notes));
        let values = values.collect::<Result<_>>()?;
        let value = self.places[0].map_or(Cell::Missing, |place| row.cells[place].clone());
        let (mut label, mut class) = (None, None);
        if let Some(classifier) = self.config.classifier {
            // With no label of its own, a sequence of names is asked for its next name.
            let is_next =
                classifier.horizon > 0 && self.config.fields[0].kind == FieldKind::Category;
            if let (Some(Cell::Text(name)), _) | (_, Some(Cell::Text(name))) =
                (row.cells.last(), is_next.then_some(&value))
            {
                label = Some(name.clone());
                class = index(&mut self.class_names, name, classifier.classes, &mut notes)?;
            }
        }
        notes.sort();
        notes.dedup();
        self.kept.steps = self.kept.steps.saturating_add(1);
        let input = Input { reset: row.reset, label: class, ..Input::new(values) };
        Ok(Step {
            index: self.kept.steps,
            timestamp: row.timestamp.clone(),
            value,
            label,
            known_classes: self.class_names.len(),
            input,
            notes,
        })
    }

    fn value(&mut self, at: usize, row: &Row, notes: &mut Vec<Note>) -> Result<Value> {
        let field = &self.config.fields[at];
        let Some(place) = self.places[at] else {
            return Ok(row.time.map_or(Value::Missing, |time| Value::Word(time_word(field, time))));
        };
        let span = || self.kept.spans[at].context("a field has no range; pass --range LO..HI");
        Ok(match (&row.cells[place], field.kind) {
            (Cell::Missing, _) => {
                notes.push(Note::Missing);
                Value::Missing
            }
            (&Cell::Number(value), FieldKind::Cyclic) => Value::Word(span()?.cyclic_word(value)),
            (&Cell::Number(value), _) => {
                let (low, high) = span()?.ends();
                notes.extend((value < low || value > high).then_some(Note::Clipped));
                Value::Word(span()?.word(value))
            }
            (Cell::Text(text), FieldKind::Bits) => Value::Bits(bits(text, field.buckets)?),
            (Cell::Text(name), _) => {
                let found = index(&mut self.kept.categories[at], name, field.buckets, notes)?;
                Value::Word(found.unwrap_or(u16::MAX))
            }
        })
    }
}
