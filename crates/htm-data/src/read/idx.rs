//! MNIST's IDX: a type, big-endian sizes, then bytes. The labels are in a second file.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::labels::Labels;
use super::source::{DAMAGED, Source, read_body};
use super::values::Values;
use super::{Format, Raw, neighbour};
use crate::ReadOptions;

const UNSIGNED_BYTES: u8 = 0x08;

pub(super) fn recognises(start: &[u8]) -> bool {
    matches!(start, [0, 0, 0x08..=0x0e, ..])
}

pub(super) fn read(mut source: Source, path: &Path, options: &ReadOptions) -> Result<Raw> {
    let count = match read_sizes(&mut source)?[..] {
        [_] => bail!(
            "this is an IDX label file; name the image file, and its labels are found beside it"
        ),
        ref sizes => options.count_images(sizes)?,
    };
    let values = Values::from_bytes(read_body(source, count * options.pixels())?, options.pixels());
    let labels = find_labels(path)?
        .map(|path| {
            read_labels(&path, count).with_context(|| format!("its label file {}", path.display()))
        })
        .transpose()?;
    Ok(Raw { format: Format::Idx, values, labels })
}

fn read_sizes(source: &mut Source) -> Result<Vec<usize>> {
    let mut word = || {
        let mut bytes = [0; 4];
        source.read_exact(&mut bytes).context(DAMAGED).map(|()| bytes)
    };
    let [0, 0, UNSIGNED_BYTES, dimensions] = word()? else {
        bail!("this is not IDX of unsigned bytes; convert it to that or to CSV");
    };
    (0..dimensions).map(|_| Ok(u32::from_be_bytes(word()?) as usize)).collect()
}

fn read_labels(path: &Path, images: usize) -> Result<Labels> {
    let mut source = Source::open(path)?;
    let sizes = read_sizes(&mut source)?;
    ensure!(
        sizes == [images] || sizes == [images, 1],
        "its IDX sizes are {sizes:?} but there are {images} images; use the label file that came with them"
    );
    Ok(Labels::of_images(read_body(source, images)?.iter().map(u8::to_string)))
}

/// The neighbour named like the images but for `labels` and `idx1`.
fn find_labels(images: &Path) -> Result<Option<PathBuf>> {
    neighbour::find(images, |name| vec![name.replace("image", "label").replace("idx3", "idx1")])
}
