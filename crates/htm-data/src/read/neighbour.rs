//! Finding a file of labels beside a file of images.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The file beside `images` that has one of the names which `rename` makes of its lower-case name,
/// whatever the letter case, punctuation and compression. Of several, the one whose name is nearest
/// in length.
pub(super) fn find(images: &Path, rename: impl Fn(&str) -> Vec<String>) -> Result<Option<PathBuf>> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let key = |name: &str| name.trim_end_matches(".gz").replace(|c: char| !c.is_alphanumeric(), "");
    let own = name(images);
    let wanted = rename(&own).into_iter().map(|name| key(&name));
    let wanted: Vec<_> = wanted.filter(|wanted| *wanted != key(&own)).collect();
    if wanted.is_empty() {
        return Ok(None);
    }
    let folder =
        images.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let neighbours = folder.read_dir().context("cannot list its folder to find the labels")?;
    let neighbours = neighbours.flatten().map(|entry| entry.path());
    let matches = neighbours.filter(|path| wanted.contains(&key(&name(path))) && !path.is_dir());
    Ok(matches.min_by_key(|path| (name(path).len().abs_diff(own.len()), path.clone())))
}
