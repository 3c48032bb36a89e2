//! Time series as CSV, read row by row in constant memory. `docs/stream.md` has the rules.
//!
//! ```
//! use htm_data::series::{Cell, Kind, Reader, Request, Wanted};
//!
//! let text = "Meter 7\nTime;Power\n31.12.2024 23:00;1,5\n01.01.2025 00:00;\n";
//! let request = Request { fields: vec![Wanted::new("power", Kind::Number)], ..Request::default() };
//! let mut reader = Reader::new(text.as_bytes(), "the meter", &request)?;
//! assert_eq!(reader.next_row()?.unwrap().cells, [Cell::Number(1.5)]);
//! assert_eq!(reader.next_row()?.unwrap().cells, [Cell::Missing]);
//! assert!(reader.next_row()?.is_none());
//! # anyhow::Ok(())
//! ```

mod clock;
mod columns;
mod date;
mod layout;
mod number;
mod reader;
mod request;
mod survey;

pub use reader::Reader;
pub use request::{Bookmark, Calendar, Dates, Decimal, Kind, Request, Wanted};
pub use survey::Survey;

/// One field of one row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Empty, NaN, infinite, or a word such as `NA`.
    Missing,
    /// Always finite.
    Number(f64),
    /// Never empty.
    Text(String),
}

/// What a clock on the wall showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    /// Since that clock showed the start of 1970.
    pub seconds: i64,
}

impl Time {
    /// The seconds in a day.
    pub const DAY: i64 = 86_400;

    /// A date and time whose spelling leaves no doubt.
    pub fn parse(text: &str) -> Option<Time> {
        let [first, second, third] = date::readings(text);
        first.filter(|_| first == second && first == third).map(date::Moment::time)
    }

    /// The seconds since Monday began.
    pub fn second_of_week(self) -> i64 {
        // 1970 began on a Thursday.
        (self.seconds + 3 * Self::DAY).rem_euclid(7 * Self::DAY)
    }
}

/// How a row's timestamp compares with the last one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Later, or there is nothing to compare.
    #[default]
    Forward,
    /// The same instant.
    Repeated,
    /// Earlier.
    Backward,
    /// The column of the timestamps is empty here.
    Undated,
}

/// One row of a series.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// Its line in the file, from 1.
    pub line: usize,
    /// The timestamp as written, or nothing.
    pub timestamp: String,
    /// `None` without a timestamp.
    pub time: Option<Time>,
    /// Where the timestamp went.
    pub order: Order,
    /// Whether the file says that a new sequence starts here.
    pub reset: bool,
    /// One for each field of the [`Request`].
    pub cells: Vec<Cell>,
}
