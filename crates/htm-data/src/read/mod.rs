//! Reading a file. Each format gives [`Raw`] images; naming the classes and scaling the pixels
//! is the same for all of them.

mod columns;
pub(crate) mod fields;
mod idx;
mod label_side;
pub(crate) mod labels;
mod libsvm;
mod neighbour;
mod npy;
mod numpy;
mod pictures;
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
    Numpy,
    Pictures,
    Table(Separator),
}

/// Images as the file has them.
struct Raw {
    format: Format,
    values: Values,
    labels: Option<Labels>,
}

/// Reads USPS text, CSV, LIBSVM, MNIST IDX, NumPy arrays, a PNG picture or a folder of them. A
/// format is recognised by content, plain or gzipped.
///
/// The set is never empty. Print an error with `{:#}` to get the file, the line and the remedy.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset> {
    let path = path.as_ref();
    read_file(path, options).with_context(|| path.display().to_string())
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<Dataset> {
    limits::image_pixels(options.width, options.height)?;
    if path.is_dir() {
        let (raw, files) = pictures::read_folder(path, options)?;
        return Ok(interpret(raw, options)?.with_files(files));
    }
    let source = Source::open(path)?;
    let raw = match source.start() {
        start if idx::recognises(start) => idx::read(source, path, options)?,
        start if start.starts_with(npy::MAGIC) => numpy::read_array(source, path, options)?,
        start if start.starts_with(numpy::ARCHIVE_MAGIC) => numpy::read_archive(path, options)?,
        start if start.starts_with(pictures::MAGIC) => pictures::read_one(source, options)?,
        _ => read_text(source.lines()?, options)?,
    };
    interpret(raw, options)
}

/// Names the classes and scales the pixels.
fn interpret(raw: Raw, options: &ReadOptions) -> Result<Dataset> {
    let range = scale::choose(&raw.values, options)?;
    let (labels, class_names) = match (&raw.labels, &options.known) {
        (Some(labels), _) => {
            refuse_mixed_usps_editions(raw.format, labels, range, options)?;
            let (indices, names) = labels.classes(options)?;
            (Some(indices), names)
        }
        (None, Some(known)) => (None, known.class_names.clone()),
        (None, None) => bail!(
            "the images have no labels, and training needs labels; {}",
            raw.format.how_to_label(options)
        ),
    };
    let pixels = scale::apply(raw.values, range);
    let images = Dataset::new(options.width, options.height, pixels, labels, class_names, range)?;
    scale::refuse_negatives(&images, options).map(|()| images)
}

impl Format {
    fn how_to_label(self, options: &ReadOptions) -> String {
        match self {
            Format::Idx => "put a label file beside them, and name the two like \
                            train-images-idx3-ubyte and train-labels-idx1-ubyte"
                .into(),
            Format::Numpy => "add an array of labels, and name the two like x_train and y_train, \
                              or images and labels"
                .into(),
            Format::Pictures => "put the pictures of each class in a folder of that name".into(),
            Format::Libsvm | Format::Table(_) => {
                format!("the rows hold {} and no label, so add one to each", options.size())
            }
        }
    }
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
    format!(
        "expected USPS text, CSV, LIBSVM, MNIST IDX, NumPy or PNG, with {} an image",
        options.size()
    )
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
