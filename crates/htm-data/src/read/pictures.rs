//! PNG pictures: one, a folder of them, or a folder that holds a folder for each class.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use png::{BitDepth, Decoder, Transformations};

use super::labels::Labels;
use super::values::Values;
use super::{Format, Raw};
use crate::ReadOptions;
use crate::limits::{self, MAX_PICTURE_BYTES};

pub(super) const MAGIC: &[u8] = b"\x89PNG";

/// Passing over these would lose images without a word.
const OTHER_PICTURES: [&str; 11] =
    ["jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp", "heic", "pgm", "ppm", "pbm"];
const UNREADABLE: &str = "this is not a PNG picture, or it is damaged; save it as PNG again";

pub(super) fn read_one(source: impl Read, options: &ReadOptions) -> Result<Raw> {
    let mut bytes = Vec::new();
    source.take(MAX_PICTURE_BYTES as u64).read_to_end(&mut bytes).context(UNREADABLE)?;
    let mut values = Values::new(options.pixels());
    values.push_row(&decode(Cursor::new(bytes), options)?)?;
    Ok(Raw { format: Format::Pictures, values, labels: None })
}

/// The pictures in order of their names, and each one's path within `folder`.
pub(super) fn read_folder(folder: &Path, options: &ReadOptions) -> Result<(Raw, Vec<String>)> {
    let within = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let Listing { mut pictures, folders } = Listing::new(folder)?;
    if let ([picture, ..], [_, ..]) = (&pictures[..], &folders[..]) {
        bail!("{} is beside the folders of the classes; move it into one", within(picture));
    }
    let mut classes = Vec::new();
    for class in &folders {
        let listing = Listing::new(class).with_context(|| within(class))?;
        if let Some(inner) = listing.folders.first() {
            bail!(
                "{} is a folder within a class; name the folder that holds one folder of pictures for each class",
                within(inner)
            );
        }
        classes.resize(classes.len() + listing.pictures.len(), within(class));
        pictures.extend(listing.pictures);
        limits::check_set_size(pictures.len(), options.pixels())?;
    }
    ensure!(
        !pictures.is_empty(),
        "this folder holds no PNG pictures; name a data file, or a folder with a folder for each class"
    );

    let mut values = Values::new(options.pixels());
    for path in &pictures {
        let decoded = || decode(BufReader::new(File::open(path)?), options);
        values.push_row(&decoded().with_context(|| within(path))?)?;
    }
    let labels = (!classes.is_empty()).then(|| Labels::of_images(classes));
    let files = pictures.iter().map(|path| within(path)).collect();
    Ok((Raw { format: Format::Pictures, values, labels }, files))
}

/// What matters in a folder, sorted by name.
struct Listing {
    pictures: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Listing {
    fn new(folder: &Path) -> Result<Listing> {
        let (mut pictures, mut folders) = (Vec::new(), Vec::new());
        for entry in folder.read_dir().context("cannot list the folder")? {
            let entry = entry.context("cannot list the folder")?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if name.starts_with('.') || name == "__MACOSX" {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else if extension == "png" {
                pictures.push(path);
            } else {
                ensure!(!OTHER_PICTURES.contains(&&*extension), "{name} is no PNG; convert it");
            }
        }
        pictures.sort_unstable();
        folders.sort_unstable();
        Ok(Listing { pictures, folders })
    }
}

/// Grey values from 0 to 255, or to 65535 if the pixel range needs 16 bits, as the picture looks on a white page.
fn decode(file: impl BufRead + Seek, options: &ReadOptions) -> Result<Vec<f32>> {
    let mut decoder = Decoder::new_with_limits(file, png::Limits { bytes: MAX_PICTURE_BYTES });
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info().context(UNREADABLE)?.size();
    options.check_size(width as usize, height as usize)?;
    let mut reader = decoder.read_info().context(UNREADABLE)?;
    let mut bytes = vec![0; reader.output_buffer_size().context(UNREADABLE)?];
    let frame = reader.next_frame(&mut bytes).context(UNREADABLE)?;
    ensure!((frame.width, frame.height) == (width, height), UNREADABLE);

    let deep = |pair: &[u8; 2]| f32::from(u16::from_be_bytes(*pair)) / 257.0;
    let samples: Vec<f32> = match frame.bit_depth {
        BitDepth::Sixteen => bytes.as_chunks().0.iter().map(deep).collect(),
        _ => bytes.into_iter().map(f32::from).collect(),
    };
    let pixels = || samples.chunks_exact(frame.color_type.samples()).map(grey_and_opacity);
    let on_white = |(grey, opacity): (f32, f32)| grey * opacity + 255.0 * (1.0 - opacity);
    let greys: Vec<_> = pixels().map(on_white).collect();
    let is_see_through = |(_, opacity): (f32, f32)| opacity == 0.0;
    ensure!(
        greys.iter().any(|&grey| grey < 254.0)
            || pixels().all(is_see_through)
            || !pixels().any(is_see_through),
        "the picture is white on a transparent ground, which counts as white; give it a dark ground"
    );
    let range = options.pixel_range.or(options.known.as_ref().map(|known| known.pixel_range));
    let is_deep = range.is_some_and(|range| range.lo.max(range.hi) > 256.0);
    Ok(if is_deep { greys.iter().map(|grey| (grey * 257.0).round()).collect() } else { greys })
}

fn grey_and_opacity(pixel: &[f32]) -> (f32, f32) {
    let (colour, alpha) = pixel.split_at(if pixel.len() < 3 { 1 } else { 3 });
    let grey = match *colour {
        // The weights of ITU-R BT.601, as whole numbers so that a grey pixel keeps its value.
        [red, green, blue] => (299.0 * red + 587.0 * green + 114.0 * blue) / 1000.0,
        _ => colour[0],
    };
    (grey, alpha.first().map_or(1.0, |alpha| alpha / 255.0))
}
