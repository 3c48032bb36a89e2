//! LIBSVM: a label, then `index:value` for each pixel that is not 0.

use anyhow::{Context, Result, bail, ensure};

use super::fields::{number, pixel, quote};
use super::labels::Labels;
use super::source::Lines;
use super::values::Values;
use super::{Format, Raw};
use crate::ReadOptions;

/// The words of a line, up to a comment.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .take_while(|word| word[0] != b'#')
}

fn pair(word: &[u8]) -> Option<(usize, &[u8])> {
    let colon = word.iter().position(|&byte| byte == b':')?;
    Some((str::from_utf8(&word[..colon]).ok()?.parse().ok()?, &word[colon + 1..]))
}

pub(super) fn recognises(line: &[u8]) -> bool {
    let pairs = words(line)
        .filter(|word| pair(word).is_some_and(|(_, value)| number(value).is_some()))
        .count();
    // One pair after a word is more likely a title with the time of day.
    let label_is_number = words(line).next().and_then(number).is_some();
    pairs > usize::from(!label_is_number) && 2 * pairs >= words(line).count()
}

/// Reads from the current line to the end. `above` holds the lines before it.
pub(super) fn read(
    mut lines: Lines,
    above: &[(usize, Vec<u8>)],
    options: &ReadOptions,
) -> Result<Raw> {
    let mut images = Images {
        labelled: words(lines.text()).next().and_then(pair).is_none(),
        labels: Labels::new("line"),
        // Indices count from 1 or, as scikit-learn writes them, from 0: keep room for both.
        values: Values::new(options.pixels() + 1),
        row: vec![0.0; options.pixels() + 1],
        counts_from_zero: false,
        highest: 0,
        fewest_pairs: usize::MAX,
    };
    // An image with no ink is a label alone, which could not show the format.
    for (line, text) in above.iter().filter(|(_, text)| {
        words(text).count() == 1 && words(text).all(|word| number(word).is_some())
    }) {
        images.push(text, *line, options)?;
    }
    loop {
        let last_index =
            images.push(lines.text(), lines.number(), options).with_context(|| lines.place())?;
        // The missing end of a line would pass for pixels that are 0.
        ensure!(
            !lines.is_unfinished()
                || last_index.is_none_or(
                    |index| index + usize::from(images.counts_from_zero) >= options.pixels()
                ),
            "{}: copy the file again or, if it is whole, add a line end",
            lines.place()
        );
        if !lines.advance()? {
            return images.finish(options);
        }
    }
}

struct Images {
    labelled: bool,
    labels: Labels,
    values: Values,
    row: Vec<f32>,
    counts_from_zero: bool,
    highest: usize,
    fewest_pairs: usize,
}

impl Images {
    /// Returns the line's last index, or `None` for a comment.
    fn push(&mut self, text: &[u8], line: usize, options: &ReadOptions) -> Result<Option<usize>> {
        let mut words = words(text).peekable();
        let Some(&first) = words.peek() else { return Ok(None) };
        if self.labelled {
            ensure!(pair(first).is_none(), "the label is missing; fill it in or remove the image");
            self.labels.push(first, line);
            words.next();
        }
        self.row.fill(0.0);
        let (mut previous, mut pairs) = (None, 0);
        for word in words {
            let Some((index, value)) = pair(word) else {
                bail!("{} is not INDEX:VALUE; correct it or remove the image", quote(word));
            };
            ensure!(
                previous < Some(index),
                "the index {index} is out of order; indices must rise along a line"
            );
            self.counts_from_zero |= index == 0;
            self.highest = self.highest.max(index);
            ensure!(
                self.highest <= options.pixels() - usize::from(self.counts_from_zero),
                "the index {} is too high, as the config expects {}; use a config of the file's image size",
                self.highest,
                options.size()
            );
            self.row[index] = pixel(value).with_context(|| format!("index {index}"))?;
            (previous, pairs) = (Some(index), pairs + 1);
        }
        self.fewest_pairs = self.fewest_pairs.min(pairs);
        self.values.push_line(&self.row, line)?;
        Ok(Some(previous.unwrap_or(0)))
    }

    fn finish(mut self, options: &ReadOptions) -> Result<Raw> {
        // The format states no size, so smaller images show only by where their pixels stop.
        let used = self.highest + usize::from(self.counts_from_zero);
        let dense_and_smaller = self.fewest_pairs == used && used < options.pixels();
        ensure!(
            2 * used > options.pixels() && !dense_and_smaller,
            "no image goes past pixel {used}, but the config expects {}; use a config of the file's \
             image size or, if the size is right, add {}:0 to a line",
            options.size(),
            options.pixels() - usize::from(self.counts_from_zero)
        );
        if self.counts_from_zero {
            self.values.drop_last_column();
        } else {
            self.values.drop_first_column();
        }
        Ok(Raw {
            format: Format::Libsvm,
            values: self.values,
            labels: self.labelled.then_some(self.labels),
        })
    }
}
