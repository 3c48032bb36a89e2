//! Which column holds the time, and which each field.

use anyhow::{Context, Result, bail, ensure};

use super::date::{is_date, is_time_of_day};
use super::number::{is_missing, is_number};
use super::{Kind, Request};
use crate::read::fields::Fields;
use crate::read::labels::list;

const TIME_NAMES: [&str; 12] = [
    "timestamp",
    "datetime",
    "date",
    "time",
    "ts",
    "t",
    "ds",
    "dt",
    "epoch",
    "unixtime",
    "timestamps",
    "dttm",
];
const INDEX_NAMES: [&str; 7] = ["", "unnamed0", "index", "id", "row", "step", "no"];
/// These count the rows, unless the file has nothing else.
const COUNTER_NAMES: [&str; 9] =
    ["year", "month", "week", "day", "hour", "minute", "second", "seconds", "sample"];

/// The column of an optional field that the file lacks.
pub(super) const ABSENT: usize = usize::MAX;

/// A name without its letter case, spaces and punctuation.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The names above the columns, and NuPIC's flags below them. Either may be empty.
#[derive(Default)]
pub(super) struct Header {
    pub names: Vec<String>,
    pub flags: Vec<String>,
}

impl Header {
    fn named(&self, name: &str) -> Result<Option<usize>> {
        let all = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&column| is_it(&self.names[column])).collect()
        };
        let mut found = all(&|own| own == name);
        if found.is_empty() && !folded(name).is_empty() {
            found = all(&|own| folded(own) == folded(name));
        }
        ensure!(found.len() <= 1, "{} columns are named {name:?}; rename all but one", found.len());
        Ok(found.pop())
    }

    fn flagged(&self, flag: &str) -> Option<usize> {
        self.flags.iter().position(|own| own.eq_ignore_ascii_case(flag))
    }

    fn chosen(&self, choice: &str, width: usize) -> Result<usize> {
        let numbered = choice.parse::<usize>().ok().filter(|number| (1..=width).contains(number));
        let numbered = numbered.or((choice == "last" && width > 0).then_some(width));
        self.named(choice)?.or(numbered.map(|number| number - 1)).with_context(|| {
            format!("there is no column {choice:?}; the columns are {}", self.list(0..width))
        })
    }

    fn is_among(&self, column: usize, names: &[&str]) -> bool {
        self.names.get(column).is_some_and(|name| names.contains(&folded(name).as_str()))
    }

    /// How many of its names are those of fields or of the time.
    pub fn familiar_names(&self, request: &Request) -> usize {
        let asked = request.fields.iter().map(|field| field.column.as_ref().unwrap_or(&field.name));
        let named = asked.filter(|name| !matches!(self.named(name), Ok(None))).count();
        named + (0..self.names.len()).filter(|&column| self.is_among(column, &TIME_NAMES)).count()
    }

    pub fn name(&self, column: usize) -> String {
        let name = self.names.get(column).filter(|name| !name.is_empty());
        name.cloned()
            .unwrap_or_else(|| column.checked_add(1).map_or(String::new(), |n| n.to_string()))
    }

    fn list(&self, columns: impl IntoIterator<Item = usize>) -> String {
        list(&columns.into_iter().map(|column| self.name(column)).collect::<Vec<_>>())
    }
}

/// A field of a row, which is empty past the row's end.
pub(super) fn cell(row: &Fields, column: usize) -> &[u8] {
    if column < row.len() { row.get(column) } else { b"" }
}

pub(super) struct Columns {
    pub width: usize,
    pub time: Option<usize>,
    /// The time of day, where the date has a column of its own.
    pub time_of_day: Option<usize>,
    pub reset: Option<usize>,
    pub sequence: Option<usize>,
    pub fields: Vec<usize>,
}

impl Columns {
    /// Lays out a table whose first row is `row`.
    pub fn new(header: &Header, row: &Fields, request: &Request) -> Result<Self> {
        let width = header.names.len().max(row.len());
        let named = request.fields.iter().map(|field| match &field.column {
            Some(choice) => header.chosen(choice, width).map(Some),
            None => Ok(header.named(&field.name)?.or(field.is_optional.then_some(ABSENT))),
        });
        let named = named.collect::<Result<Vec<_>>>()?;
        let mut free: Vec<_> =
            (0..width).filter(|&column| !named.contains(&Some(column))).collect();
        let mut take = |test: &dyn Fn(usize) -> bool| {
            free.iter().position(|&column| test(column)).map(|at| free.remove(at))
        };

        let chosen = request.time_column.as_ref().map(|choice| header.chosen(choice, width));
        let stated = chosen.transpose()?.or(header.flagged("T"));
        let has_time_name = |column| header.is_among(column, &TIME_NAMES);
        let is_epoch = |column| {
            let text = cell(row, column);
            width > request.fields.len()
                && matches!(text.iter().take_while(|b| b.is_ascii_digit()).count(), 10 | 13)
        };
        let may_be_time = |column: usize| match header.names.get(column) {
            Some(name) => ["time", "date", "epoch"].iter().any(|word| folded(name).contains(word)),
            None => column == 0,
        };
        let time = (take(&|column| Some(column) == stated).or(stated))
            .or_else(|| take(&|column| has_time_name(column) && is_date(cell(row, column))))
            .or_else(|| take(&|column| is_date(cell(row, column))))
            .or_else(|| take(&|column| has_time_name(column) && !is_time_of_day(cell(row, column))))
            .or_else(|| take(&|column| may_be_time(column) && is_epoch(column)));
        let is_whole = time.is_some_and(|time| cell(row, time).contains(&b':'));
        let time_of_day = take(&|column| !is_whole && is_time_of_day(cell(row, column)));
        let reset = take(&|column| Some(column) == header.flagged("R"))
            .or_else(|| take(&|column| header.is_among(column, &["reset"])));
        let sequence = take(&|column| Some(column) == header.flagged("S"));

        let is_margin = |column| {
            header.names.is_empty() && column < row.iter().take_while(|c| c.is_empty()).count()
        };
        free.retain(|&column| !header.is_among(column, &INDEX_NAMES) && !is_margin(column));
        let is_measured = |&column: &usize| !header.is_among(column, &COUNTER_NAMES);
        if free.iter().copied().filter(is_measured).count()
            >= named.iter().filter(|c| c.is_none()).count()
        {
            free.retain(is_measured);
        }
        let fields = match_the_rest(named, free, header, row, request)?;
        Ok(Columns { width, time, time_of_day, reset, sequence, fields })
    }
}

/// The fields that no column is named for take the columns of their kind in order, unless that
/// would leave one over.
fn match_the_rest(
    mut columns: Vec<Option<usize>>,
    mut free: Vec<usize>,
    header: &Header,
    row: &Fields,
    request: &Request,
) -> Result<Vec<usize>> {
    let lost = |columns: &[Option<usize>], kind| -> Vec<usize> {
        let is_lost = |&at: &usize| columns[at].is_none() && request.fields[at].kind == kind;
        (0..columns.len()).filter(is_lost).collect()
    };
    let fits_exactly = free.len() == columns.iter().filter(|column| column.is_none()).count();
    let is_value = |column| is_number(cell(row, column)) || is_missing(cell(row, column));
    for kind in [Kind::Number, Kind::Text] {
        let lost = lost(&columns, kind);
        let Some(&first) = lost.first() else { continue };
        let mut offered = free.clone();
        if offered.len() > lost.len() {
            offered.retain(|&column| is_value(column) == (kind == Kind::Number));
        }
        if offered.len() != lost.len() {
            if !fits_exactly {
                let (name, width) =
                    (&request.fields[first].name, header.names.len().max(row.len()));
                let field = if first == 0 { String::new() } else { format!("{name}=") };
                bail!(
                    "no column is named {name:?}, and it is not plain which of {} to take; pass \
                     --column {field}COLUMN",
                    header.list(0..width)
                );
            }
            offered = free[..lost.len()].to_vec();
        }
        free.retain(|column| !offered.contains(column));
        lost.into_iter().zip(offered).for_each(|(field, column)| columns[field] = Some(column));
    }
    Ok(columns.into_iter().flatten().collect())
}
