//! One small set of images, written in each format.

use std::io::Write;

use anyhow::Result;
use htm_data::{Dataset, Known, PixelRange, ReadOptions, Sdigit, read};

pub const SIDE: usize = 8;

pub fn digits() -> Dataset {
    Sdigit::new(SIDE, SIDE, 10).train(30, 1).unwrap()
}

pub fn options() -> ReadOptions {
    ReadOptions::new(SIDE, SIDE, 10)
}

pub fn known(class_names: &[String], pixel_range: PixelRange) -> Known {
    Known { class_names: class_names.to_vec(), pixel_range, mean_pixel: None }
}

pub fn test_options(range: PixelRange) -> ReadOptions {
    options().matching(Known { pixel_range: range, ..digits().known() })
}

pub fn byte(pixel: u8) -> String {
    pixel.to_string()
}

pub fn signed(pixel: u8) -> String {
    format!("{:.3}", f64::from(pixel) / 127.5 - 1.0)
}

pub fn unit(pixel: u8) -> String {
    format!("{:e}", f64::from(pixel) / 255.0)
}

/// A line for each image, made from its index, its label and its comma-separated pixels.
pub fn rows(pixel: fn(u8) -> String, line: impl Fn(usize, u16, &str) -> String) -> String {
    let set = digits();
    let text = |image: &[u8]| image.iter().copied().map(pixel).collect::<Vec<_>>().join(",");
    (0..set.len())
        .map(|at| line(at, set.labels().unwrap()[at], &text(set.image(at))) + "\n")
        .collect()
}

pub fn label_first(pixel: fn(u8) -> String) -> String {
    rows(pixel, |_, label, pixels| format!("{label},{pixels}"))
}

pub fn label_last(pixel: fn(u8) -> String) -> String {
    rows(pixel, |_, label, pixels| format!("{pixels},{label}"))
}

pub fn names(prefix: &str, count: usize) -> String {
    (0..count).map(|at| format!("{prefix}{at}")).collect::<Vec<_>>().join(",")
}

pub fn csv() -> String {
    format!("label,{}\n{}", names("pixel", SIDE * SIDE), label_first(byte))
}

pub fn usps() -> String {
    rows(signed, |_, label, pixels| format!("{label}.0000 {} ", pixels.replace(',', " ")))
}

pub fn libsvm(first_index: usize) -> String {
    rows(byte, |_, label, pixels| {
        let pairs = (first_index..)
            .zip(pixels.split(','))
            .filter(|&(index, value)| value != "0" || index == 0);
        pairs.fold(label.to_string(), |line, (index, value)| format!("{line} {index}:{value}"))
    })
}

pub fn idx(sizes: &[u32], body: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0, 0, 8, sizes.len() as u8];
    bytes.extend(sizes.iter().flat_map(|size| size.to_be_bytes()));
    [&bytes, body].concat()
}

pub fn idx_images() -> Vec<u8> {
    idx(&[30, 8, 8], digits().pixels())
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Writes the files to one folder and reads the first.
pub fn read_files(files: &[(&str, &[u8])], options: &ReadOptions) -> Result<Dataset> {
    let folder = tempfile::tempdir()?;
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes)?;
    }
    read(folder.path().join(files[0].0), options)
}

pub fn read_bytes(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Dataset> {
    read_files(&[("my data", bytes.as_ref())], options)
}

#[track_caller]
pub fn assert_digits(result: Result<Dataset>, form: &str) {
    let (set, want) = (result.unwrap_or_else(|error| panic!("{form}: {error:#}")), digits());
    assert_eq!(set.labels().unwrap(), want.labels().unwrap(), "{form}");
    assert_eq!(set.class_names(), want.class_names(), "{form}");
    assert!(set.pixels() == want.pixels(), "{form}");
}

#[track_caller]
pub fn assert_refused(result: Result<Dataset>, parts: &[&str]) {
    let message = format!("{:#}", result.map(|set| set.len()).unwrap_err());
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
