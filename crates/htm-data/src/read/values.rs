//! Pixel values held until their range is known.

use anyhow::Result;

use crate::limits;

/// Rows of numbers: a byte each while all of them fit one, and four bytes after that.
pub(super) struct Values {
    bytes: Vec<u8>,
    floats: Vec<f32>,
    row_len: usize,
    /// The line of each row of a text file.
    lines: Vec<u32>,
}

impl Values {
    pub fn new(row_len: usize) -> Self {
        Self::from_bytes(Vec::new(), row_len)
    }

    pub fn from_bytes(bytes: Vec<u8>, row_len: usize) -> Self {
        Self { bytes, floats: Vec::new(), row_len, lines: Vec::new() }
    }

    pub fn push_line(&mut self, row: &[f32], line: usize) -> Result<()> {
        self.lines.push(line as u32);
        self.push_row(row)
    }

    pub fn push_row(&mut self, row: &[f32]) -> Result<()> {
        limits::check_set_size(self.rows() + 1, self.row_len)?;
        if self.floats.is_empty() && row.iter().all(|&value| f32::from(value as u8) == value) {
            self.bytes.extend(row.iter().map(|&value| value as u8));
        } else {
            self.floats.extend(std::mem::take(&mut self.bytes).into_iter().map(f32::from));
            self.floats.extend_from_slice(row);
        }
        Ok(())
    }

    pub fn rows(&self) -> usize {
        (self.bytes.len() + self.floats.len()) / self.row_len
    }

    pub fn column(&self, column: usize) -> Vec<f32> {
        let at = |index: usize| {
            self.floats.get(index).copied().unwrap_or_else(|| self.bytes[index].into())
        };
        (0..self.rows()).map(|row| at(row * self.row_len + column)).collect()
    }

    pub fn drop_first_column(&mut self) {
        self.drop_column(1);
    }

    pub fn drop_last_column(&mut self) {
        self.drop_column(0);
    }

    fn drop_column(&mut self, keep_from: usize) {
        fn compact<T: Copy>(cells: &mut Vec<T>, kept: usize, keep_from: usize) {
            let rows = cells.len() / (kept + 1);
            for row in 0..rows {
                let start = row * (kept + 1) + keep_from;
                cells.copy_within(start..start + kept, row * kept);
            }
            cells.truncate(rows * kept);
        }
        self.row_len -= 1;
        compact(&mut self.bytes, self.row_len, keep_from);
        compact(&mut self.floats, self.row_len, keep_from);
    }

    /// Visits every value with a weight, in any order. Bytes come as a histogram.
    pub fn weighted(&self) -> impl Iterator<Item = (f32, usize)> + Clone {
        let mut counts = [0; 256];
        self.bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        let bytes = (0..=255u8).map(f32::from).zip(counts).filter(|&(_, count)| count > 0);
        bytes.chain(self.floats.iter().map(|&value| (value, 1)))
    }

    /// Where `value` first occurs, for a message.
    pub fn place_of(&self, value: f32) -> String {
        let mut all =
            self.bytes.iter().map(|&byte| f32::from(byte)).chain(self.floats.iter().copied());
        let row = all.position(|other| other == value).unwrap_or(0) / self.row_len;
        self.lines
            .get(row)
            .map_or_else(|| format!("image {}", row + 1), |line| format!("line {line}"))
    }

    pub fn into_pixels(mut self, pixel: impl Fn(f32) -> u8) -> Vec<u8> {
        let table: [u8; 256] = std::array::from_fn(|byte| pixel(byte as f32));
        self.bytes.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
        self.bytes.extend(self.floats.into_iter().map(pixel));
        self.bytes.shrink_to_fit();
        self.bytes
    }
}
