//! Rows, one at a time, as they arrive.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::clock::Clock;
use super::columns::cell;
use super::layout::{Layout, is_comment};
use super::number::{Numbers, is_missing};
use super::{Bookmark, Cell, Dates, Kind, Order, Request, Row};
use crate::read::fields::{Fields, Separator, quote};
use crate::read::source::{Lines, Source};

/// Enough to tell gzip, and no more than a first row has.
const PEEKED_BYTES: u64 = 2;

/// A series that is being read. Print an error with `{:#}` to get the line and the remedy.
pub struct Reader {
    name: String,
    lines: Lines,
    layout: Layout,
    kinds: Vec<Kind>,
    fields: Fields,
    pub(super) clock: Clock,
    pub(super) numbers: Numbers,
    place: Bookmark,
    row: Row,
}

impl Reader {
    /// Opens a file, plain or gzipped, and reads as far as its first row.
    pub fn open(path: &Path, request: &Request) -> Result<Reader> {
        Self::start(Source::open(path), &path.display().to_string(), request, false)
    }

    /// The same for a pipe or any other input, which errors call `name`.
    pub fn new(input: impl Read + 'static, name: &str, request: &Request) -> Result<Reader> {
        Self::start(Source::new(Box::new(input), PEEKED_BYTES), name, request, false)
    }

    pub(super) fn start(
        source: Result<Source>,
        name: &str,
        request: &Request,
        is_lenient: bool,
    ) -> Result<Reader> {
        let find = || {
            let mut lines = source?.lines()?.endless();
            anyhow::Ok((Layout::find(&mut lines, request)?, lines))
        };
        let (layout, lines) = find().with_context(|| name.to_owned())?;
        let has_semicolons = layout.separator == Separator::Byte(b';');
        let mut numbers = Numbers::new(request.decimal, request.after.decimal, has_semicolons);
        numbers.is_lenient = is_lenient;
        Ok(Reader {
            name: name.to_owned(),
            lines,
            kinds: request.fields.iter().map(|field| field.kind).collect(),
            fields: Fields::new(layout.separator),
            // NuPIC itself reads dates so.
            clock: Clock::new(request, layout.is_nupic.then_some(Dates::MonthFirst), is_lenient),
            numbers,
            layout,
            place: request.after.clone(),
            row: Row::default(),
        })
    }

    /// What errors call the input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of each field's column, or without one its number. Empty if it is absent.
    pub fn columns(&self) -> Vec<String> {
        self.layout.columns.fields.iter().map(|&column| self.layout.header.name(column)).collect()
    }

    /// Whether a column holds the time.
    pub fn has_time(&self) -> bool {
        self.layout.columns.time.or(self.layout.columns.time_of_day).is_some()
    }

    /// Whether the next row has arrived, so that [`Self::next_row`] will not wait for it.
    pub fn has_row_ready(&self) -> bool {
        let mut lines = self.lines.arrived().split_inclusive(|byte| b"\r\n".contains(byte));
        !self.layout.rows.is_empty()
            || lines.any(|line| {
                line.last().is_some_and(|end| b"\r\n".contains(end))
                    && line.iter().any(u8::is_ascii_alphanumeric)
                    && !self.is_aside(line.trim_ascii_end())
            })
    }

    /// Where the rows so far end.
    pub fn bookmark(&self) -> Bookmark {
        let dates = self.clock.settled().or(self.place.dates.clone());
        Bookmark { dates, decimal: self.numbers.mark(), ..self.place.clone() }
    }

    /// The next row, or `None` at the end.
    pub fn next_row(&mut self) -> Result<Option<&Row>> {
        loop {
            let held = self.layout.rows.pop_front();
            if held.is_none() && !self.lines.advance().with_context(|| self.name.clone())? {
                return Ok(None);
            }
            let (line, text) = match &held {
                Some((line, text)) => (*line, &text[..]),
                None => (self.lines.number(), self.lines.text()),
            };
            if !self.is_aside(text) {
                let is_whole = memchr::memchr_iter(b'"', text).count().is_multiple_of(2);
                self.fields.split(text);
                self.row.line = line;
                self.take_row(is_whole).with_context(|| format!("{}: line {line}", self.name))?;
                return Ok(Some(&self.row));
            }
        }
    }

    /// A comment, or the header again. Where only text is wanted, either may as well be a row.
    fn is_aside(&self, line: &[u8]) -> bool {
        let columns = &self.layout.columns;
        let starts_with_text = || {
            columns.fields.iter().zip(&self.kinds).any(|(&at, &kind)| at == 0 && kind == Kind::Text)
        };
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        (line == b"\"\"" && columns.width > 1)
            || (is_comment(line) && !starts_with_text())
            || (self.layout.header_lines.iter().any(|header| header == line)
                && (columns.width > 1 || !starts_with_text()))
    }

    fn take_row(&mut self, quotes_are_closed: bool) -> Result<()> {
        let (columns, found) = (&self.layout.columns, self.fields.len());
        ensure!(quotes_are_closed, "a quote is not closed; keep each row on one line");
        ensure!(
            found <= columns.width,
            "the row has {found} fields but the table has {}; put quotes around a field that \
             holds the separator",
            columns.width
        );
        self.row.cells.clear();
        for (&column, kind) in columns.fields.iter().zip(&self.kinds) {
            let field = cell(&self.fields, column);
            let read = match kind {
                Kind::Number => self.numbers.read(field),
                Kind::Text if field.is_empty() => Ok(Cell::Missing),
                Kind::Text => utf8(field).map(|text| Cell::Text(text.to_owned())),
            };
            let name = || format!("column {}", quote(self.layout.header.name(column).as_bytes()));
            self.row.cells.push(read.with_context(name)?);
        }
        self.take_reset()?;
        self.take_time()
    }

    fn take_reset(&mut self) -> Result<()> {
        let columns = &self.layout.columns;
        let flag = columns.reset.map_or(&b""[..], |column| cell(&self.fields, column));
        self.row.reset = match &flag.to_ascii_lowercase()[..] {
            b"1" | b"1.0" | b"true" | b"t" | b"yes" => true,
            b"" | b"0" | b"0.0" | b"false" | b"f" | b"no" => false,
            _ => bail!("the reset flag {} is neither 0 nor 1", quote(flag)),
        };
        if let Some(column) = columns.sequence {
            let sequence = utf8(cell(&self.fields, column))?;
            let last = self.place.sequence.replace(sequence.to_owned());
            self.row.reset |= last.is_some_and(|last| last != sequence);
        }
        Ok(())
    }

    fn take_time(&mut self) -> Result<()> {
        let (columns, row) = (&self.layout.columns, &mut self.row);
        row.timestamp.clear();
        for column in [columns.time, columns.time_of_day].into_iter().flatten() {
            if !row.timestamp.is_empty() {
                row.timestamp.push(' ');
            }
            row.timestamp += utf8(cell(&self.fields, column))?;
        }
        (row.time, row.order) = (None, Order::Forward);
        if is_missing(row.timestamp.as_bytes()) {
            if columns.time.or(columns.time_of_day).is_some() {
                row.order = Order::Undated;
            }
            return Ok(());
        }
        if columns.time.is_none() {
            // Without a date, an earlier time is the next day's.
            row.time = Some(self.clock.read_time_of_day(&row.timestamp)?);
            return Ok(());
        }
        let (time, order) = self.clock.read(&row.timestamp)?;
        (row.time, row.order) = (Some(time), order);
        self.place.timestamp.get_or_insert_default().clone_from(&row.timestamp);
        Ok(())
    }
}

fn utf8(field: &[u8]) -> Result<&str> {
    let text = str::from_utf8(field).ok();
    text.with_context(|| format!("{} is not UTF-8; save the file as UTF-8", quote(field)))
}
