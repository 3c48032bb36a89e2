//! Images and labels as NumPy arrays: two `.npy` files, one with a label column, or an `.npz`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use super::label_side::label_is_first;
use super::labels::{Labels, list};
use super::npy::{Array, Header};
use super::source::{DAMAGED, Source};
use super::values::Values;
use super::{Format, Raw, neighbour};
use crate::limits::{self, MAX_CLASSES};
use crate::{LabelColumn, ReadOptions};

pub(super) const ARCHIVE_MAGIC: &[u8] = b"PK\x03\x04";

const IMAGE_WORDS: [&str; 8] =
    ["x", "image", "images", "img", "imgs", "data", "features", "inputs"];
const LABEL_WORDS: [&str; 6] = ["y", "label", "labels", "target", "targets", "classes"];
/// What `numpy.savez(file, images, labels)` calls its arrays.
const UNNAMED: [&str; 2] = ["arr_0.npy", "arr_1.npy"];

/// An `.npy` file, with its labels in a column or in a file beside it.
pub(super) fn read_array(source: Source, path: &Path, options: &ReadOptions) -> Result<Raw> {
    let (values, mut labels) = read_images(source, options)?;
    if labels.is_none()
        && let Some(path) = neighbour::find(path, label_names)?
    {
        let read = Source::open(&path).and_then(|source| read_labels(source, values.rows()));
        labels = Some(read.with_context(|| format!("its label file {}", path.display()))?);
    }
    Ok(Raw { format: Format::Numpy, values, labels })
}

/// An `.npz` file. If it holds both sets, training takes one and testing the other.
pub(super) fn read_archive(path: &Path, options: &ReadOptions) -> Result<Raw> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).context(DAMAGED)?;
    let names = archive.file_names().filter(|name| name.ends_with(".npy"));
    let names: Vec<_> = names.map(String::from).collect();
    ensure!(
        !names.is_empty(),
        "this file is a zip archive or a workbook; unpack it, or save it as CSV"
    );
    let images = choose_images(&names, options)?;
    let read = read_images(archive.by_name(images).context(DAMAGED)?, options);
    let (values, mut labels) = read.with_context(|| format!("its array {images}"))?;

    let wanted = label_names(&images.to_lowercase());
    if labels.is_none()
        && let Some(name) = names.iter().find(|name| wanted.contains(&name.to_lowercase()))
    {
        let read = read_labels(archive.by_name(name).context(DAMAGED)?, values.rows());
        labels = Some(read.with_context(|| format!("its array {name}"))?);
    }
    Ok(Raw { format: Format::Numpy, values, labels })
}

fn choose_images<'a>(names: &'a [String], options: &ReadOptions) -> Result<&'a str> {
    let is_images =
        |name: &&String| names.len() == 1 || !label_names(&name.to_lowercase()).is_empty();
    let mut choices: Vec<_> = names.iter().filter(is_images).collect();
    // scikit-learn's sets hold the same pixels twice, as `data` and as `images`.
    if choices.iter().any(|name| *name == "images.npy") {
        choices.retain(|name| *name != "data.npy");
    }
    if choices.len() > 1 {
        let part = if options.known.is_some() { "test" } else { "train" };
        choices.retain(|name| name.to_lowercase().contains(part));
    }
    match choices[..] {
        [name] => Ok(name),
        _ => bail!(
            "the names of its arrays ({}) do not show which holds the images; name them x and y, \
             or x_train, y_train, x_test and y_test",
            list(names)
        ),
    }
}

/// What the labels may be called, given the lower-case name of the images.
fn label_names(images: &str) -> Vec<String> {
    if images == UNNAMED[0] {
        return vec![UNNAMED[1].to_owned()];
    }
    let mut names = Vec::new();
    for word in IMAGE_WORDS {
        for (at, _) in images.match_indices(word) {
            let (before, after) = (&images[..at], &images[at + word.len()..]);
            // `xtrain` and `trainx` are names too, but `matrix` is not.
            let apart = |rest: &str| !rest.starts_with(char::is_alphabetic);
            let parts = ["train", "test", "val"];
            let starts = !before.ends_with(char::is_alphabetic)
                || parts.iter().any(|part| before.ends_with(part));
            if starts && (apart(after) || parts.iter().any(|part| after.starts_with(part))) {
                names.extend(LABEL_WORDS.map(|label| format!("{before}{label}{after}")));
            }
        }
    }
    names
}

/// The images, and their labels if each row has one value too many.
fn read_images(mut source: impl Read, options: &ReadOptions) -> Result<(Values, Option<Labels>)> {
    let header = Header::read(&mut source)?;
    ensure!(!header.is_text(), "the array holds text; name the array of images");
    let (count, row_len) = match header.shape[..] {
        [height, width] if (width, height) == (options.width, options.height) => {
            (1, options.pixels())
        }
        [count, row_len] if count > 0 && row_len == options.pixels() + 1 => (count, row_len),
        ref shape => (options.count_images(shape)?, options.pixels()),
    };
    limits::check_set_size(count, row_len)?;
    let array = header.read_cells(source)?;
    let (mut values, mut row) = (Values::new(row_len), Vec::new());
    for image in 0..count {
        row.clear();
        row.extend((image * row_len..).take(row_len).map(|cell| array.number(cell) as f32));
        ensure!(
            row.iter().all(|value| value.is_finite()),
            "image {} holds NaN or infinity; correct or remove it",
            image + 1
        );
        values.push_row(&row)?;
    }
    let labels = (row_len > options.pixels()).then(|| take_labels(&array, &mut values, options));
    Ok((values, labels.transpose()?))
}

/// Takes the first or the last column out of `values`.
fn take_labels(array: &Array, values: &mut Values, options: &ReadOptions) -> Result<Labels> {
    let row_len = options.pixels() + 1;
    let column =
        |at| Labels::of_images((0..values.rows()).map(|row| array.text(row * row_len + at)));
    let ends = [column(0), column(row_len - 1)];
    let is_first = match &options.label_column {
        None => label_is_first(values, &ends, options)?,
        Some(LabelColumn::Named(_)) => {
            bail!("an array's columns have no names; pass --label-column first or last")
        }
        Some(side) => *side == LabelColumn::First,
    };
    let [first, last] = ends;
    match is_first {
        true => values.drop_first_column(),
        false => values.drop_last_column(),
    }
    Ok(if is_first { first } else { last })
}

/// One label an image, or one row an image with a single 1 in it.
fn read_labels(mut source: impl Read, images: usize) -> Result<Labels> {
    let header = Header::read(&mut source)?;
    match header.shape[..] {
        [count] | [count, 1] if count == images => {
            let array = header.read_cells(source)?;
            Ok(Labels::of_images((0..images).map(|image| array.text(image))))
        }
        [count, classes @ 2..=MAX_CLASSES] if count == images && !header.is_text() => {
            let array = header.read_cells(source)?;
            let class_of = |image: usize| {
                let cells =
                    (0..classes).map(|class| (class, array.number(image * classes + class)));
                match cells.filter(|&(_, value)| value != 0.0).collect::<Vec<_>>()[..] {
                    [(class, 1.0)] => Ok(class.to_string()),
                    _ => bail!("image {}: its row of labels is not one 1 among zeros", image + 1),
                }
            };
            Ok(Labels::of_images((0..images).map(class_of).collect::<Result<Vec<_>>>()?))
        }
        ref shape => bail!(
            "its sizes are {shape:?} but there are {images} images; use the labels that came with them"
        ),
    }
}
