//! One array in NumPy's `.npy` format: a header that is a Python dictionary, then the cells.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::source::{DAMAGED, read_body};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: usize = 1 << 16;
const MAX_BODY_BYTES: usize = 8 << 30;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
    Bytes,
    Unicode,
}

/// What an array holds. A caller can refuse it before its cells are read.
pub(super) struct Header {
    pub shape: Vec<usize>,
    kind: Kind,
    cell_bytes: usize,
    big_endian: bool,
    fortran_order: bool,
}

impl Header {
    pub fn read(source: &mut impl Read) -> Result<Header> {
        let (mut start, mut length) = ([0; 8], [0; 4]);
        source.read_exact(&mut start).context(DAMAGED)?;
        ensure!(start.starts_with(MAGIC), "this is not a NumPy array; write it with numpy.save");
        let length_bytes = if start[MAGIC.len()] == 1 { 2 } else { 4 };
        source.read_exact(&mut length[..length_bytes]).context(DAMAGED)?;
        let length = u32::from_le_bytes(length) as usize;
        ensure!(length <= MAX_HEADER_BYTES, DAMAGED);
        let text = read_body(source.take(length as u64), length)?;
        let keys = parse_dictionary(&String::from_utf8_lossy(&text)).context(DAMAGED)?;

        let dtype = keys["descr"].as_str().unwrap_or("records");
        let size = dtype.get(2..).and_then(|digits| digits.parse::<u16>().ok()).map(usize::from);
        let (kind, cell_bytes) = match (dtype.get(1..2), size) {
            (Some("b" | "u"), Some(size @ (1 | 2 | 4 | 8))) => (Kind::Unsigned, size),
            (Some("i"), Some(size @ (1 | 2 | 4 | 8))) => (Kind::Signed, size),
            (Some("f"), Some(size @ (4 | 8))) => (Kind::Float, size),
            (Some("S"), Some(size @ 1..)) => (Kind::Bytes, size),
            (Some("U"), Some(size @ 1..)) => (Kind::Unicode, 4 * size),
            _ => bail!(
                "the array's type {dtype:?} cannot be read; convert it with astype(\"float32\"), \
                 or text with astype(str)"
            ),
        };
        Ok(Header {
            shape: serde_json::from_value(keys["shape"].clone()).context(DAMAGED)?,
            kind,
            cell_bytes,
            big_endian: dtype.starts_with('>'),
            fortran_order: keys["fortran_order"].as_bool().context(DAMAGED)?,
        })
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Bytes | Kind::Unicode)
    }

    /// Reads the cells that follow this header.
    pub fn read_cells(self, source: impl Read) -> Result<Array> {
        let bytes = self.shape.iter().fold(self.cell_bytes, |all, &size| all.saturating_mul(size));
        ensure!(
            bytes <= MAX_BODY_BYTES,
            "the array is past the limit of {} GiB; use fewer images",
            MAX_BODY_BYTES >> 30
        );
        Ok(Array { body: read_body(source, bytes)?, header: self })
    }
}

/// The dictionaries that NumPy writes differ from JSON only in punctuation.
fn parse_dictionary(python: &str) -> Option<Value> {
    const TO_JSON: [(&str, &str); 7] = [
        (" ", ""),
        ("'", "\""),
        ("(", "["),
        (")", "]"),
        (",]", "]"),
        (",}", "}"),
        // Python 2 marked its long integers.
        ("L", ""),
    ];
    let json = TO_JSON.iter().fold(python.to_owned(), |text, (from, to)| text.replace(from, to));
    serde_json::from_str(&json.replace("True", "true").replace("False", "false")).ok()
}

/// An array, whose cells are numbered with the last axis fastest, however they are stored.
pub(super) struct Array {
    pub header: Header,
    body: Vec<u8>,
}

impl Array {
    /// The value of a cell that is not text.
    pub fn number(&self, index: usize) -> f64 {
        let (word, spare_bits) = (self.word(self.cell(index)), 64 - 8 * self.header.cell_bytes);
        match (self.header.kind, spare_bits) {
            (Kind::Float, 0) => f64::from_bits(word),
            (Kind::Float, _) => f32::from_bits(word as u32).into(),
            (Kind::Signed, _) => ((word << spare_bits).cast_signed() >> spare_bits) as f64,
            _ => word as f64,
        }
    }

    /// Any cell, as it would be written in a table.
    pub fn text(&self, index: usize) -> Vec<u8> {
        let cell = self.cell(index);
        match self.header.kind {
            Kind::Bytes => cell.iter().copied().take_while(|&byte| byte != 0).collect(),
            Kind::Unicode => {
                let codes = cell.chunks(4).map(|code| self.word(code) as u32);
                let letters = codes.take_while(|&code| code != 0).map(char::from_u32);
                let letters = letters.map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER));
                letters.collect::<String>().into()
            }
            _ => self.number(index).to_string().into(),
        }
    }

    fn cell(&self, index: usize) -> &[u8] {
        let Header { shape, cell_bytes, fortran_order, .. } = &self.header;
        let axes = shape.iter().rev();
        let reverse_axes = |(rest, stored), &size| (rest / size, stored * size + rest % size);
        let stored = if *fortran_order { axes.fold((index, 0), reverse_axes).1 } else { index };
        &self.body[stored * cell_bytes..][..*cell_bytes]
    }

    fn word(&self, bytes: &[u8]) -> u64 {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        match self.header.big_endian {
            true => bytes.iter().fold(0, append),
            false => bytes.iter().rev().fold(0, append),
        }
    }
}
