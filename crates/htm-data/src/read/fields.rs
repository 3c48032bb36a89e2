//! From a line to fields, and from a field to a number.

use std::ops::Range;

use anyhow::{Result, bail};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Separator {
    /// CSV, with its quoting.
    Byte(u8),
    /// Runs of spaces and tabs.
    Spaces,
}

/// The trimmed fields of one line, less any empty ones at its end.
pub(crate) struct Fields {
    csv: Option<csv_core::Reader>,
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Fields {
    pub fn new(separator: Separator) -> Self {
        let csv = match separator {
            Separator::Byte(byte) => Some(csv_core::ReaderBuilder::new().delimiter(byte).build()),
            Separator::Spaces => None,
        };
        Self { csv, bytes: Vec::new(), spans: Vec::new() }
    }

    pub fn split(&mut self, line: &[u8]) {
        self.bytes.clear();
        self.bytes.extend_from_slice(line);
        self.spans.clear();
        let mut start = 0;
        if let Some(csv) = &mut self.csv {
            csv.reset();
            let mut rest = line;
            loop {
                let (result, read, written) = csv.read_field(rest, &mut self.bytes[start..]);
                rest = &rest[read..];
                self.spans.push(start..start + written);
                start += written;
                if rest.is_empty()
                    || result != (csv_core::ReadFieldResult::Field { record_end: false })
                {
                    break;
                }
            }
        } else {
            for word in line.split(u8::is_ascii_whitespace) {
                if !word.is_empty() {
                    self.spans.push(start..start + word.len());
                }
                start += word.len() + 1;
            }
        }
        while self.len() > 0 && self.get(self.len() - 1).is_empty() {
            self.spans.pop();
        }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn get(&self, index: usize) -> &[u8] {
        // CSV keeps the quotes of a field that starts with a space, as does splitting at spaces.
        match self.bytes[self.spans[index].clone()].trim_ascii() {
            [b'"', quoted @ .., b'"'] => quoted,
            field => field,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// A number, which may have a decimal comma or a typographic minus, and may be NaN.
pub(super) fn number(field: &[u8]) -> Option<f64> {
    fast_float2::parse(field).ok().or_else(|| {
        str::from_utf8(field).ok()?.trim().replace(',', ".").replace('\u{2212}', "-").parse().ok()
    })
}

pub(super) fn pixel(field: &[u8]) -> Result<f32> {
    match number(field).map(|value| value as f32) {
        Some(value) if value.is_finite() => Ok(value),
        _ if field.is_empty() => bail!("a pixel is empty; fill it in or remove the image"),
        None if number(&[field, b"0"].concat()).is_some() => {
            bail!(
                "the pixel {} is half a number; correct it, or copy the file again if it is truncated",
                quote(field)
            )
        }
        _ => bail!(
            "the pixel {} is not a finite number; correct it or remove the image",
            quote(field)
        ),
    }
}

/// The start of a user's text, made safe to print.
pub(crate) fn quote(field: &[u8]) -> String {
    const SHOWN: usize = 40;
    let more = if field.len() > SHOWN { "..." } else { "" };
    format!("{:?}{more}", String::from_utf8_lossy(&field[..field.len().min(SHOWN)]))
}
