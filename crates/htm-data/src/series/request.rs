//! What the caller wants of a series, and what it knows of its spelling.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, bail};
use serde::{Deserialize, Serialize};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A measurement.
    Number,
    /// A category, or a string of bits.
    Text,
}

/// A field to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// Its name in the config.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// `--column`: the name of its column, or its number from 1.
    pub column: Option<String>,
    /// Whether it is simply missing if no column has its name.
    pub is_optional: bool,
}

impl Wanted {
    /// A field whose column is to be found.
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, column: None, is_optional: false }
    }
}

/// How much of a timestamp changes the results. Doubt about the rest is no reason to stop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Calendar {
    /// Only its order.
    #[default]
    Order,
    /// Its time of day too.
    TimeOfDay,
    /// Its date too.
    Date,
}

/// What to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The fields, without the time.
    pub fields: Vec<Wanted>,
    /// What the timestamps are for.
    pub calendar: Calendar,
    /// `--time-column`: its name, or its number from 1.
    pub time_column: Option<String>,
    /// `--dates`.
    pub dates: Option<Dates>,
    /// `--decimal`.
    pub decimal: Option<Decimal>,
    /// Where the rows before these ended.
    pub after: Bookmark,
}

/// What a reader needs to go on as if it had never stopped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The last timestamp, as written.
    pub timestamp: Option<String>,
    /// The last value of NuPIC's sequence column.
    pub sequence: Option<String>,
    /// How dates were read. It settles only what the next rows leave open.
    pub dates: Option<Dates>,
    /// How numbers were read, likewise.
    pub decimal: Option<Decimal>,
}

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    /// `1,234.5`.
    Point,
    /// `1.234,5`.
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => bail!("the decimal mark is point or comma"),
        }
    }
}

/// How timestamps are spelled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dates {
    /// `31/12/24`.
    DayFirst,
    /// `12/31/24`.
    MonthFirst,
    /// `24/12/31`.
    YearFirst,
    /// Since 1970 began, in UTC.
    Seconds,
    /// Likewise.
    Milliseconds,
    /// Likewise.
    Microseconds,
    /// Likewise.
    Nanoseconds,
    /// Days since 30 December 1899.
    Spreadsheet,
    /// As for `strptime`.
    Pattern(String),
}

const NAMED_DATES: [(&str, Dates); 8] = [
    ("day-first", Dates::DayFirst),
    ("month-first", Dates::MonthFirst),
    ("year-first", Dates::YearFirst),
    ("seconds", Dates::Seconds),
    ("milliseconds", Dates::Milliseconds),
    ("microseconds", Dates::Microseconds),
    ("nanoseconds", Dates::Nanoseconds),
    ("spreadsheet", Dates::Spreadsheet),
];

impl FromStr for Dates {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match NAMED_DATES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            Some((_, dates)) => Ok(dates),
            None if text.contains('%') => Ok(Self::Pattern(text.to_owned())),
            None => {
                let names = NAMED_DATES.map(|(name, _)| name).join(", ");
                bail!("give one of {names}, or a pattern as in \"%d.%m.%Y %H.%M\"")
            }
        }
    }
}

impl fmt::Display for Dates {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pattern(pattern) => write!(f, "{pattern:?}"),
            _ => f.write_str(NAMED_DATES.into_iter().find(|n| n.1 == *self).map_or("", |n| n.0)),
        }
    }
}
