//! One image a row: CSV, and the USPS text format, which separates with spaces.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::columns::{Columns, Label, is_label_name, wrong_size};
use super::fields::{Fields, Separator, number, pixel};
use super::label_side::label_is_first;
use super::labels::Labels;
use super::source::Lines;
use super::values::Values;
use super::{Format, Raw};
use crate::ReadOptions;

/// The comma comes after the separators beside which it may be a decimal mark.
const SEPARATORS: [Separator; 5] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Spaces,
];
/// So many numbers in a line are not part of a title, nor in counting order by chance.
const SEVERAL: usize = 4;

/// The separator that makes a row of numbers of `line`; `None` for a title or a header.
pub(super) fn separator_of_image(line: &[u8], pixels: usize) -> Option<Separator> {
    let mut best: Option<(usize, Separator)> = None;
    for separator in SEPARATORS {
        let mut fields = Fields::new(separator);
        fields.split(line);
        if fields.len() == 1 && separator != Separator::Spaces {
            continue;
        }
        let numbers: Vec<f64> = fields.iter().filter_map(number).collect();
        let words = fields.iter().filter(|field| !field.is_empty()).count() - numbers.len();
        if is_comment(line, separator) && words > 0 && numbers.len() != pixels {
            continue;
        }
        // pandas names columns 0, 1, 2 and so on.
        if numbers.len() >= SEVERAL
            && numbers[0] <= 1.0
            && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
        {
            return None;
        }
        if numbers.len() >= pixels && numbers.len() >= words {
            return Some(separator);
        }
        if numbers.len() >= SEVERAL.min(pixels)
            && numbers.len() > words
            && best.is_none_or(|(most, _)| numbers.len() > most)
        {
            best = Some((numbers.len(), separator));
        }
    }
    best.map(|(_, separator)| separator)
}

/// A `#` alone in the first field of CSV is a label.
fn is_comment(line: &[u8], separator: Separator) -> bool {
    line.starts_with(b"#") && line.get(1).is_none_or(|&next| separator != Separator::Byte(next))
}

/// Reads from the current line, the first image, to the end. `above` holds the lines before it.
pub(super) fn read(
    mut lines: Lines,
    separator: Separator,
    above: &[(usize, Vec<u8>)],
    options: &ReadOptions,
) -> Result<Raw> {
    let mut fields = Fields::new(separator);
    fields.split(lines.text());
    let (row_len, first_line) = (fields.len(), lines.number());
    let margin = fields.iter().take_while(|field| field.is_empty()).count();
    let header = find_header(above, separator, row_len, options)?;
    let margin = header.iter().position(|name| !name.is_empty()).unwrap_or(margin).min(margin);
    let columns = Columns::new((margin..row_len).collect(), &header, options)
        .with_context(|| lines.place())?;

    let mut rows = Rows::new(columns);
    loop {
        let mut take_row = || {
            fields.split(lines.text());
            let repeats_header = above.iter().any(|(_, text)| text == lines.text());
            if repeats_header || (fields.len() != row_len && is_comment(lines.text(), separator)) {
                return Ok(());
            }
            ensure!(
                memchr::memchr_iter(b'"', lines.text()).count().is_multiple_of(2),
                "a quote is not closed; keep each image and its label on one line"
            );
            ensure!(
                fields.len() == row_len,
                "the row has {} fields but line {first_line} has {row_len}; correct or remove the row",
                fields.len()
            );
            ensure!(
                fields.iter().take(margin).all(<[u8]>::is_empty),
                "the row starts with a value where line {first_line} is empty; fill that in or remove its image"
            );
            rows.push(&fields, lines.number(), options)
        };
        take_row().with_context(|| lines.place())?;
        if !lines.advance()? {
            break;
        }
    }
    let (values, labels) = rows.finish(options)?;
    Ok(Raw { format: Format::Table(separator), values, labels })
}

/// The lower-case column names, or none. Lines too short to name the columns are titles.
fn find_header(
    above: &[(usize, Vec<u8>)],
    separator: Separator,
    row_len: usize,
    options: &ReadOptions,
) -> Result<Vec<String>> {
    let mut fields = Fields::new(separator);
    let mut header = Vec::new();
    for (line, text) in above {
        // NumPy writes its header as a comment.
        fields.split(text.strip_prefix(b"# ").unwrap_or(text));
        let mut names: Vec<_> =
            fields.iter().map(|name| String::from_utf8_lossy(name).trim().to_lowercase()).collect();
        let distinct = names.iter().collect::<HashSet<_>>().len();
        let is_spoilt_image = fields.iter().any(|field| number(field).is_some())
            && names.len() == row_len
            && 2 * distinct <= row_len;
        ensure!(
            !is_spoilt_image,
            "line {line}: this is neither a header nor an image; correct or remove it"
        );
        // R gives its column of row names no name.
        if names.len() + 1 == row_len && row_len == options.pixels() + 2 {
            names.insert(0, String::new());
        }
        if names.len() == row_len && !header.iter().any(|name: &String| is_label_name(name)) {
            header = names;
        } else if header.is_empty()
            && names.len() > SEVERAL
            && names.len() >= options.pixels()
            && names.iter().any(|name| is_label_name(name))
            && !text.contains(&b' ')
        {
            bail!(
                "line {line}: the header has {} names but the first image has {row_len} fields; make them match",
                names.len()
            );
        }
    }
    Ok(header)
}

/// The rows read so far.
struct Rows {
    columns: Columns,
    values: Values,
    /// The label column; or the first and the last column, while either may be the label.
    labels: [Labels; 2],
    row: Vec<f32>,
    last_index: Option<f64>,
}

impl Rows {
    fn new(columns: Columns) -> Self {
        let values = Values::new(columns.pixels.len());
        Self {
            columns,
            values,
            labels: [Labels::new("line"), Labels::new("line")],
            row: Vec::new(),
            last_index: None,
        }
    }

    fn push(&mut self, fields: &Fields, line: usize, options: &ReadOptions) -> Result<()> {
        if let Some(column) = self.columns.presumed_index {
            let index = number(fields.get(column)).filter(|&index| {
                self.last_index.map_or(index == 0.0 || index == 1.0, |last| index == last + 1.0)
            });
            self.last_index = Some(index.with_context(|| wrong_size(fields.len(), options))?);
        }
        let pixels = self.columns.pixels.as_slice();
        let ends = match self.columns.label {
            Label::Absent => None,
            Label::At(column) => {
                self.labels[0].push(fields.get(column), line);
                None
            }
            Label::AtEitherEnd => {
                let ends = [pixels[0], pixels[pixels.len() - 1]];
                self.labels
                    .iter_mut()
                    .zip(ends)
                    .for_each(|(labels, column)| labels.push(fields.get(column), line));
                Some(ends)
            }
        };
        self.row.clear();
        for &column in pixels {
            self.row.push(match pixel(fields.get(column)) {
                Ok(value) => value,
                Err(_) if ends.is_some_and(|ends| ends.contains(&column)) => 0.0,
                Err(error) => return Err(error.context(format!("field {}", column + 1))),
            });
        }
        self.values.push_line(&self.row, line)
    }

    fn finish(mut self, options: &ReadOptions) -> Result<(Values, Option<Labels>)> {
        let first = matches!(self.columns.label, Label::AtEitherEnd)
            .then(|| label_is_first(&self.values, &self.labels, options))
            .transpose()?;
        let [front, back] = self.labels;
        let labels = match first {
            None => matches!(self.columns.label, Label::At(_)).then_some(front),
            Some(true) => {
                back.check_as_pixels()?;
                self.values.drop_first_column();
                Some(front)
            }
            Some(false) => {
                front.check_as_pixels()?;
                self.values.drop_last_column();
                Some(back)
            }
        };
        Ok((self.values, labels))
    }
}
