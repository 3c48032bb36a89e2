//! Finding the table in a text: its separator, its header and its first row.

use std::collections::VecDeque;

use anyhow::{Error, Result, anyhow, bail};

use super::columns::{Columns, Header, cell};
use super::date::{is_date, is_time_of_day};
use super::number::{is_missing, is_number};
use super::{Kind, Request};
use crate::limits::MAX_TITLE_LINES;
use crate::read::fields::{Fields, Separator};
use crate::read::source::Lines;

/// Stands for none, in a file of one column.
const NO_SEPARATOR: Separator = Separator::Byte(0);
/// The comma comes after the separators beside which it may be a decimal mark.
const SEPARATORS: [Separator; 6] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    NO_SEPARATOR,
    Separator::Spaces,
];
const NUPIC_TYPES: [&str; 7] = ["datetime", "float", "int", "string", "bool", "list", "sdr"];
const NUPIC_FLAGS: [&str; 6] = ["", "t", "r", "s", "c", "l"];
/// All the titles and headers together.
const MAX_HEAD_BYTES: usize = 32 << 20;

/// A line's number and text.
pub(super) type Line = (usize, Vec<u8>);

pub(super) struct Layout {
    pub separator: Separator,
    pub header: Header,
    pub is_nupic: bool,
    pub columns: Columns,
    /// The lines of the header, which files that were joined repeat.
    pub header_lines: Vec<Vec<u8>>,
    /// The rows that were read to find all this.
    pub rows: VecDeque<Line>,
}

/// A layout in which the last line so far is a row.
struct Guess {
    layout: Layout,
    /// A line such as `Year,2024` may be a title, unless the next is like it.
    is_sure: bool,
}

impl Layout {
    /// Reads no further than the first row, or the second if the first may be a title.
    pub fn find(lines: &mut Lines, request: &Request) -> Result<Layout> {
        let (mut head, mut bytes) = (Vec::<Line>::new(), 0);
        let (mut unsure, mut fault) = (None::<Layout>, None::<Error>);
        while head.len() <= MAX_TITLE_LINES && bytes <= MAX_HEAD_BYTES && lines.advance()? {
            let line = (lines.number(), lines.text().to_vec());
            bytes += line.1.len();
            if let Some(mut layout) = unsure.take()
                && layout.fits(&split(&line.1, layout.separator), request)
            {
                layout.rows.push_back(line);
                return Ok(layout);
            }
            head.push(line);
            let mut own_fault = None;
            for separator in SEPARATORS {
                match Guess::new(&head, separator, request) {
                    Ok(Some(Guess { layout, is_sure: true })) => return Ok(layout),
                    Ok(Some(Guess { layout, .. })) => unsure = unsure.or(Some(layout)),
                    Ok(None) => {}
                    Err(error) => own_fault = own_fault.or(Some(error)),
                }
                if unsure.is_some() || own_fault.is_some() {
                    break;
                }
            }
            // The same fault in two lines running is the table's.
            match (&fault, own_fault) {
                (Some(last), Some(own)) if last.to_string() == own.to_string() => return Err(own),
                (_, own) => fault = own,
            }
        }
        match (unsure, fault) {
            (Some(layout), _) => Ok(layout),
            (_, Some(fault)) => Err(fault),
            _ if head.is_empty() => bail!("it is empty; {}", expected(request)),
            _ => Err(anyhow!("found no row of data; {}", expected(request))),
        }
    }

    /// Whether a line's fields are what these columns should hold.
    fn fits(&self, row: &Fields, request: &Request) -> bool {
        let mut fields = request.fields.iter().zip(&self.columns.fields);
        row.len() <= self.columns.width
            && fields
                .all(|(field, &column)| field.kind == Kind::Text || is_value(cell(row, column)))
    }
}

fn expected(request: &Request) -> String {
    let names: Vec<_> = request.fields.iter().map(|field| field.name.as_str()).collect();
    format!(
        "expected CSV with a header such as \"timestamp,{}\" and rows below it",
        names.join(",")
    )
}

fn split(line: &[u8], separator: Separator) -> Fields {
    let mut fields = Fields::new(separator);
    fields.split(line);
    fields
}

fn texts(line: &[u8], separator: Separator) -> Vec<String> {
    let fields =
        split(line.strip_prefix(b"#").filter(|_| is_comment(line)).unwrap_or(line), separator);
    fields.iter().map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect()
}

fn is_value(field: &[u8]) -> bool {
    is_number(field) || is_missing(field)
}

fn is_time(field: &[u8]) -> bool {
    is_date(field) || is_time_of_day(field)
}

fn is_data(field: &[u8]) -> bool {
    is_number(field) || is_time(field)
}

/// Such as `#N/A`, a missing value is no comment.
pub(super) fn is_comment(line: &[u8]) -> bool {
    let first = line.split(|byte| b",;|\t ".contains(byte)).next().unwrap_or_default();
    (line.starts_with(b"#") && !is_missing(first)) || line.starts_with(b"```")
}

/// A row of units may be only dashes.
fn is_dashes(row: &Fields) -> bool {
    row.iter().flatten().all(|&byte| byte == b'-')
}

fn are_all(names: &[String], words: &[&str]) -> bool {
    names.iter().all(|name| words.contains(&name.to_lowercase().as_str()))
}

/// NuPIC's second row. A column that was added later may have no type.
fn are_types(names: &[String]) -> bool {
    let types = names.iter().filter(|name| NUPIC_TYPES.contains(&name.to_lowercase().as_str()));
    types.count() >= names.len().clamp(1, 2)
}

impl Guess {
    fn new(head: &[Line], separator: Separator, request: &Request) -> Result<Option<Guess>> {
        let Some(((_, line), above)) = head.split_last() else { return Ok(None) };
        let row = split(line, separator);
        let found = find_header(above, &row, separator, request);
        let (mut header, mut start) =
            found.map_or((Header::default(), above.len()), |(at, header)| (header, at + 1));
        let is_divided = match separator {
            NO_SEPARATOR => {
                !line.contains(&b' ') || row.iter().all(is_value) || header.names.len() == 1
            }
            // Where another separator sets off a timestamp, spaces are within the fields.
            Separator::Spaces
                if SEPARATORS[..4].iter().any(|&other| {
                    let fields = split(line, other);
                    fields.len() > 1 && fields.iter().any(is_time)
                }) =>
            {
                false
            }
            _ => row.len().max(header.names.len()) > 1,
        };
        if !is_divided || is_comment(line) {
            return Ok(None);
        }

        let header_start = start.saturating_sub(1);
        let below = |at: usize| head.get(at).map(|(_, line)| texts(line, separator));
        let has_names = !header.names.is_empty();
        let is_nupic = has_names && below(start).is_some_and(|types| are_types(&types));
        if is_nupic {
            start += 1;
            // Without flags, the third row is empty and was passed over.
            if let Some(flags) = below(start).filter(|flags| {
                are_all(flags, &NUPIC_FLAGS) && head[start].0 == head[start - 1].0 + 1
            }) {
                (header.flags, start) = (flags, start + 1);
            }
        }
        let is_familiar = header.familiar_names(request) > 0;
        let is_plain = row.iter().all(|field| is_value(field) || is_time(field));
        let wants_numbers = request.fields.iter().any(|field| field.kind == Kind::Number);
        let is_gap = is_plain && !is_dashes(&row);
        let may_be_row = row.iter().any(is_data) || (is_familiar && (is_gap || !wants_numbers));
        let is_prose = separator == Separator::Spaces && !is_plain && !is_familiar;
        if start > above.len() || !may_be_row || is_prose {
            return Ok(None);
        }

        let columns = Columns::new(&header, &row, request)?;
        // A row of units is part of the header. A spoilt row is not, and will be reported.
        let is_row = |(_, line): &Line| match columns.time {
            _ if has_names => {
                let row = split(line, separator);
                !wants_numbers
                    || row.iter().any(is_data)
                    || (row.iter().all(is_missing) && (row.len() == 0 || !is_dashes(&row)))
            }
            Some(time) => {
                is_date(cell(&split(line, separator), time))
                    && split(line, separator).len() == row.len()
            }
            None => split(line, separator).iter().all(is_missing),
        };
        let first_row = match has_names {
            true => start + above[start..].iter().take_while(|line| !is_row(line)).count(),
            false => start - above.iter().rev().take_while(|line| is_row(line)).count(),
        };
        let header_lines = head[header_start.min(first_row)..first_row].iter();
        let layout = Layout {
            separator,
            is_nupic,
            columns,
            header_lines: header_lines
                .filter(|(_, line)| has_names && split(line, separator).len() > 0)
                .map(|(_, line)| line.clone())
                .collect(),
            rows: head[first_row..].iter().cloned().collect(),
            header,
        };
        let is_sure = is_plain || (is_familiar && layout.header.names.len() == row.len());
        Ok((is_sure || layout.fits(&row, request)).then_some(Guess { layout, is_sure }))
    }
}

/// Of the lines that can name the row's columns, the last with the most familiar names.
fn find_header(
    above: &[Line],
    row: &Fields,
    separator: Separator,
    request: &Request,
) -> Option<(usize, Header)> {
    let headers = above.iter().enumerate().filter_map(|(at, (_, line))| {
        let names = texts(line, separator);
        let is_nupic = are_types(&names) || are_all(&names, &NUPIC_FLAGS);
        // pandas names columns 0, 1, 2 and so on.
        let counts = names
            .iter()
            .filter(|name| !name.is_empty())
            .zip(0..)
            .all(|(name, n)| *name == n.to_string());
        let has_data = names.iter().any(|name| is_time(name.as_bytes()))
            || names.iter().all(|name| is_missing(name.as_bytes()))
            || (!counts && names.iter().any(|name| is_number(name.as_bytes())));
        let header = Header { names, flags: Vec::new() };
        let familiar = header.familiar_names(request);
        let is_wide_enough = header.names.len() >= row.len();
        let is_below_types = at > 1 && are_types(&texts(&above[at - 1].1, separator));
        let is_below_names = (at > 0 && is_nupic) || is_below_types;
        (is_wide_enough && !is_below_names && (!has_data || familiar > 1))
            .then_some((familiar, at, header))
    });
    headers.max_by_key(|&(familiar, at, _)| (familiar, at)).map(|(_, at, header)| (at, header))
}
