//! From a path to bytes, and from bytes to numbered lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::limits::{MAX_IMAGES, MAX_LINE_BYTES, MAX_TEXT_BYTES};

pub(super) const DAMAGED: &str = "the file is truncated or damaged; copy or download it again";

/// Files that image sets come in and that need a step first.
const OTHER_FORMATS: [(&[u8], &str); 5] = [
    (b"BZh", "compressed with bzip2; unpack it with bunzip2"),
    (b"\xfd7zXZ", "compressed with xz; unpack it with unxz"),
    (b"PK\x03\x04", "a zip archive or a workbook; unpack it, or save it as CSV"),
    (b"\x89HDF", "HDF5; save the images as CSV"),
    (b"\xff\xd8\xff", "a JPEG picture; convert it to PNG"),
];

/// A file's content, decompressed, whose start can be looked at before reading. Pipes work too.
pub(crate) struct Source(Chain<Cursor<Vec<u8>>, Box<dyn Read>>);

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "this is a folder; name the data file in it");
        Self::new(Box::new(File::open(path).context("cannot open the file")?), 8)
    }

    /// Waits for the first `peeked` bytes, at least two.
    pub fn new(reader: Box<dyn Read>, peeked: u64) -> Result<Self> {
        let file = Self::peek(reader, peeked).context("cannot read the file")?;
        if file.start().starts_with(b"\x1f\x8b") {
            return Self::peek(Box::new(MultiGzDecoder::new(file)), peeked).context(DAMAGED);
        }
        Ok(file)
    }

    fn peek(mut reader: Box<dyn Read>, bytes: u64) -> io::Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(bytes).read_to_end(&mut start)?;
        Ok(Self(Cursor::new(start).chain(reader)))
    }

    /// Up to eight bytes.
    pub fn start(&self) -> &[u8] {
        self.0.get_ref().0.get_ref()
    }

    pub fn lines(self) -> Result<Lines> {
        if let Some((_, what)) =
            OTHER_FORMATS.iter().find(|(magic, _)| self.start().starts_with(magic))
        {
            bail!("this file is {what}");
        }
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self);
        let reader = BufReader::with_capacity(1 << 16, Box::new(text) as Box<dyn Read>);
        Ok(Lines { reader, text: Vec::new(), number: 0, bytes: 0, ending: None, is_endless: false })
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// All that follows a header. Memory grows with what the file holds, not with what it claims.
pub(super) fn read_body(source: impl Read, promised: usize) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    let found = source.take(promised as u64 + 1).read_to_end(&mut body).context(DAMAGED)?;
    ensure!(found >= promised, "{found} bytes follow a header that promises {promised}: {DAMAGED}");
    ensure!(
        found == promised,
        "more than the promised {promised} bytes follow the header; correct its count of images"
    );
    Ok(body)
}

/// A cursor over the lines of a text, which may end in LF, CRLF or CR.
pub(crate) struct Lines {
    reader: BufReader<Box<dyn Read>>,
    text: Vec<u8>,
    number: usize,
    bytes: u64,
    ending: Option<u8>,
    is_endless: bool,
}

impl Lines {
    /// Lifts the limits on the whole text, for a reader that keeps none of it.
    pub fn endless(self) -> Self {
        Self { is_endless: true, ..self }
    }

    /// What has arrived after this line, and can be read without waiting.
    pub fn arrived(&self) -> &[u8] {
        self.reader.buffer()
    }

    /// Moves to the next line that has more than spaces and separators; false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.number += 1;
            self.read_line().with_context(|| format!("line {}", self.number))?;
            // pandas writes this for a missing value in a series of one column.
            let is_gap = self.is_endless && self.text == b"\"\"";
            // Ctrl-Z ends some DOS files.
            if is_gap || self.text.iter().any(|byte| !b" \t,;|\"\x1a".contains(byte)) {
                return Ok(true);
            }
            if self.ending.is_none() {
                return Ok(false);
            }
        }
    }

    fn read_line(&mut self) -> Result<()> {
        self.text.clear();
        if self.ending.take() == Some(b'\r')
            && self.reader.fill_buf().context(DAMAGED)?.starts_with(b"\n")
        {
            self.reader.consume(1);
        }
        while self.ending.is_none() {
            let chunk = self.reader.fill_buf().context(DAMAGED)?;
            if chunk.is_empty() {
                break;
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            self.text.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            self.ending = end.map(|at| chunk[at]);
            let used = end.map_or(chunk.len(), |at| at + 1);
            self.reader.consume(used);
            self.bytes += used as u64;
            ensure!(
                self.text.len() <= MAX_LINE_BYTES,
                "longer than the limit of {} MiB; put one image or row on each line",
                MAX_LINE_BYTES >> 20
            );
            ensure!(
                self.is_endless || (self.bytes <= MAX_TEXT_BYTES && self.number <= MAX_IMAGES),
                "past the limit of {} GiB of text and {MAX_IMAGES} lines; use fewer images",
                MAX_TEXT_BYTES >> 30
            );
        }
        ensure!(
            memchr::memchr(0, &self.text).is_none(),
            "this is neither IDX nor text in UTF-8 or in UTF-16 with a byte order mark; save it as UTF-8 CSV"
        );
        Ok(())
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn number(&self) -> usize {
        self.number
    }

    /// Where a fault in this line is.
    pub fn place(&self) -> String {
        let cut =
            if self.is_unfinished() { ", where the file stops and may be truncated" } else { "" };
        format!("line {}{cut}", self.number)
    }

    /// Whether the file stops within this line.
    pub fn is_unfinished(&self) -> bool {
        self.ending.is_none()
    }
}
