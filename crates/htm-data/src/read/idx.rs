//! MNIST's IDX: a type, big-endian sizes, then bytes. The labels are in a second file.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::labels::Labels;
use super::source::{DAMAGED, Source};
use super::values::Values;
use super::{Format, Raw};
use crate::{ReadOptions, limits};

const UNSIGNED_BYTES: u8 = 0x08;

pub(super) fn recognises(start: &[u8]) -> bool {
    matches!(start, [0, 0, 0x08..=0x0e, ..])
}

pub(super) fn read(mut source: Source, path: &Path, options: &ReadOptions) -> Result<Raw> {
    let count = match read_sizes(&mut source)?[..] {
        [_] => bail!(
            "this is an IDX label file; name the image file, and its labels are found beside it"
        ),
        [count, pixels] if pixels == options.pixels() => count,
        [count, height, width] | [count, height, width, 1] => {
            ensure!(
                (width, height) == (options.width, options.height),
                "the images are {width}x{height}, but the config expects {}; use a config of the file's image size",
                options.size()
            );
            count
        }
        ref sizes => bail!(
            "the IDX sizes {sizes:?} are not grey images of {}; use a config of the file's image size",
            options.size()
        ),
    };
    ensure!(count > 0, "the file is empty: its IDX header counts no images");
    limits::check_set_size(count, options.pixels())?;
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

/// Memory grows with what the file holds, not with what its header claims.
fn read_body(source: Source, promised: usize) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    let found = source.take(promised as u64 + 1).read_to_end(&mut body).context(DAMAGED)?;
    ensure!(found >= promised, "{found} bytes follow a header that promises {promised}: {DAMAGED}");
    ensure!(
        found == promised,
        "more than the promised {promised} bytes follow the header; correct its count of images"
    );
    Ok(body)
}

fn read_labels(path: &Path, images: usize) -> Result<Labels> {
    let mut source = Source::open(path)?;
    let sizes = read_sizes(&mut source)?;
    ensure!(
        sizes == [images] || sizes == [images, 1],
        "its IDX sizes are {sizes:?} but there are {images} images; use the label file that came with them"
    );
    let mut labels = Labels::new("image");
    for (index, label) in read_body(source, images)?.into_iter().enumerate() {
        labels.push(label.to_string().as_bytes(), index + 1);
    }
    Ok(labels)
}

/// The neighbour named like the images but for `labels` and `idx1`, whatever its letter case,
/// punctuation and compression. Of several, the one whose name is nearest in length.
fn find_labels(images: &Path) -> Result<Option<PathBuf>> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let key = |path: &Path| {
        name(path).trim_end_matches(".gz").replace(|c: char| !c.is_alphanumeric(), "")
    };
    let wanted = key(images).replace("image", "label").replace("idx3", "idx1");
    if wanted == key(images) {
        return Ok(None);
    }
    let folder =
        images.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let neighbours = folder
        .read_dir()
        .context("cannot list its folder to find the labels")?
        .flatten()
        .map(|entry| entry.path());
    let matches = neighbours.filter(|path| key(path) == wanted && !path.is_dir());
    Ok(matches.min_by_key(|path| (name(path).len().abs_diff(name(images).len()), path.clone())))
}
