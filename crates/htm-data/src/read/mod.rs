//! Reading a file. Each format gives [`Raw`] images; naming the classes and scaling the pixels
//! is the same for all of them.

mod columns;
pub(crate) mod fields;
mod idx;
mod label_side;
pub(crate) mod labels;
mod libsvm;
mod scale;
pub(crate) mod source;
mod table;
mod values;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::limits::{self, MAX_TITLE_LINES};
use crate::{Dataset, PixelRange, ReadOptions};
use fields::Separator;
use labels::Labels;
use source::{Lines, Source};
use values::Values;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Idx,
    Libsvm,
    Table(Separator),
}

/// Images as the file has them.
struct Raw {
    format: Format,
    values: Values,
    labels: Option<Labels>,
}

/// Reads USPS text, CSV, LIBSVM or MNIST IDX, plain or gzipped, recognised by content.
///
/// The set is never empty. Print an error with `{:#}` to get the file, the line and the remedy.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset> {
    let path = path.as_ref();
    read_file(path, options).with_context(|| path.display().to_string())
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<Dataset> {
    limits::image_pixels(options.width, options.height)?;
    let source = Source::open(path)?;
    let raw = if idx::recognises(source.start()) {
        idx::read(source, path, options)?
    } else {
        read_text(source.lines()?, options)?
    };

    let range = scale::choose(&raw.values, options)?;
    let (labels, class_names) = match (&raw.labels, &options.known) {
        (Some(labels), _) => {
            refuse_mixed_usps_editions(raw.format, labels, range, options)?;
            let (indices, names) = labels.classes(options)?;
            (Some(indices), names)
        }
        (None, Some(known)) => (None, known.class_names.clone()),
        (None, None) if raw.format == Format::Idx => bail!(
            "no label file is beside these images, and training needs labels; name the two like \
             train-images-idx3-ubyte and train-labels-idx1-ubyte"
        ),
        (None, None) => bail!(
            "the rows hold {} and no label, and training needs labels; add a label to each row",
            options.size()
        ),
    };
    Dataset::new(
        options.width,
        options.height,
        scale::apply(raw.values, range),
        labels,
        class_names,
        range,
    )
}

/// Passes over titles and headers to the first image, which shows the format.
fn read_text(mut lines: Lines, options: &ReadOptions) -> Result<Raw> {
    let mut above = Vec::new();
    while lines.advance()? {
        if libsvm::recognises(lines.text()) {
            return libsvm::read(lines, &above, options);
        }
        if let Some(separator) = table::separator_of_image(lines.text(), options.pixels()) {
            return table::read(lines, separator, &above, options);
        }
        ensure!(
            above.len() < MAX_TITLE_LINES,
            "no image in the first {MAX_TITLE_LINES} lines; {}",
            expected(options)
        );
        above.push((lines.number(), lines.text().to_vec()));
    }
    ensure!(!above.is_empty(), "the file is empty; {}", expected(options));
    bail!("no line holds an image; {}", expected(options))
}

fn expected(options: &ReadOptions) -> String {
    format!("expected USPS text, CSV, LIBSVM or MNIST IDX, with {} an image", options.size())
}

/// USPS is published with its digits labelled 0..9, and for LIBSVM 1..10. A file with neither a
/// 0 nor a 10 would match the other edition's names and score as if every answer were wrong.
fn refuse_mixed_usps_editions(
    format: Format,
    labels: &Labels,
    range: PixelRange,
    options: &ReadOptions,
) -> Result<()> {
    let (Some(known), None) = (&options.known, options.label_offset) else { return Ok(()) };
    let (trained_from, offset) = match format {
        Format::Libsvm => (0, -1),
        Format::Table(Separator::Spaces) => (1, 1),
        _ => return Ok(()),
    };
    let other_edition: Vec<_> =
        (trained_from..trained_from + 10).map(|label: i32| label.to_string()).collect();
    let like_usps = (options.width, options.height, range) == (16, 16, PixelRange::SIGNED_UNIT);
    ensure!(
        !like_usps
            || known.class_names != other_edition
            || labels.contains("0")
            || labels.contains("10"),
        "this looks like one edition of USPS and the training data like the other: LIBSVM's labels \
         the digits 1..10, zip.train and zip.test 0..9; pass --label-offset={offset} to convert this \
         file's labels, or --label-offset=0 if they are right"
    );
    Ok(())
}
