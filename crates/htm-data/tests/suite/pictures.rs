//! PNG pictures and folders of them.

use std::fs;
use std::path::Path;

use htm_data::{Dataset, PixelRange, ReadOptions, read};
use png::{BitDepth, ColorType};
use tempfile::TempDir;

use crate::samples::*;

fn png(colour: ColorType, depth: BitDepth, samples: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, SIDE as u32, SIDE as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette((0..=255).rev().flat_map(|grey| [grey; 3]).collect::<Vec<u8>>());
    }
    let samples: Vec<_> = samples.into_iter().collect();
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    bytes
}

pub fn grey(image: &[u8]) -> Vec<u8> {
    png(ColorType::Grayscale, BitDepth::Eight, image.to_vec())
}

fn write(folder: &Path, name: &str, bytes: &[u8]) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), bytes).unwrap();
}

/// The digits, each in the folder of its class and named by its index.
fn folder(encode: impl Fn(&[u8]) -> Vec<u8>) -> TempDir {
    let (folder, set) = (TempDir::new().unwrap(), digits());
    for (index, (image, class)) in set.images().zip(set.labels().unwrap()).enumerate() {
        write(folder.path(), &format!("{class}/{index}.PNG"), &encode(image));
    }
    folder
}

#[track_caller]
fn assert_same_pictures(set: &Dataset) {
    let want = digits();
    assert_eq!((set.len(), set.class_names()), (want.len(), want.class_names()));
    for (at, file) in set.files().iter().enumerate() {
        let index: usize = file[2..].trim_end_matches(".PNG").parse().unwrap();
        assert_eq!(set.image(at), want.image(index), "{file}");
        assert_eq!(set.labels().unwrap()[at], want.labels().unwrap()[index], "{file}");
    }
    assert_eq!(set.files().len(), want.len());
}

#[test]
fn every_kind_of_png_gives_the_same_images() {
    type Samples = fn(u8) -> Vec<u8>;
    let kinds: [(_, _, Samples); 6] = [
        (ColorType::Grayscale, BitDepth::Eight, |grey| vec![grey]),
        (ColorType::Grayscale, BitDepth::Sixteen, |grey| vec![grey; 2]),
        (ColorType::Indexed, BitDepth::Eight, |grey| vec![255 - grey]),
        (ColorType::Rgb, BitDepth::Eight, |grey| vec![grey; 3]),
        (ColorType::Rgba, BitDepth::Eight, |grey| vec![grey, grey, grey, 255]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, |grey| vec![0, 255 - grey]),
    ];
    for (colour, depth, samples) in kinds {
        let folder = folder(|image| png(colour, depth, image.iter().copied().flat_map(samples)));
        for litter in [".DS_Store", "3/._0.png", "3/Thumbs.db", "README.txt", "__MACOSX/3/a.png"] {
            write(folder.path(), litter, b"litter");
        }
        let mut set = read(folder.path(), &options()).unwrap();
        assert_same_pictures(&set);
        set.shuffle(1);
        assert_same_pictures(&set);
    }
}

#[test]
fn negatives_are_refused_until_they_are_inverted_or_confirmed() {
    let folder = folder(|image| grey(&image.iter().map(|pixel| 255 - pixel).collect::<Vec<_>>()));
    let read_as = |range: Option<&str>| {
        let pixel_range = range.map(|range| range.parse().unwrap());
        read(folder.path(), &ReadOptions { pixel_range, ..test_options(PixelRange::BYTE) })
    };
    assert_refused(read_as(None), &["negatives", "--pixel-range 255..0"]);
    assert_same_pictures(&read_as(Some("255..0")).unwrap());
    assert!(read_as(Some("0..255")).unwrap().mean_pixel() > 170);
}

#[test]
fn pictures_outside_a_class_are_unlabelled() {
    let (folder, test) = (folder(grey), test_options(PixelRange::BYTE));
    let some = read(folder.path().join("3"), &test).unwrap();
    assert!(some.len() == 3 && some.labels().is_err());
    assert_eq!(read(folder.path().join("3/3.PNG"), &test).unwrap().pixels(), digits().image(3));
    assert_refused(read(folder.path().join("3"), &options()), &["no labels", "folder"]);
}

#[test]
fn no_picture_is_lost_or_misread_in_silence() {
    let good = grey(digits().image(0));
    let white_ink = (0..64).flat_map(|at| [255, at % 2 * 255]);
    let white_ink = png(ColorType::GrayscaleAlpha, BitDepth::Eight, white_ink);
    for (name, bytes, cause) in [
        ("4/photo.JPG", &good[..], "convert"),
        ("4/cut.png", &good[..60], "damaged"),
        ("4/ink.png", &white_ink, "transparent"),
        ("stray.png", &good, "beside the folders"),
        ("4/more/a.png", &good, "within a class"),
    ] {
        let folder = folder(grey);
        write(folder.path(), name, bytes);
        let place = name.trim_end_matches("/a.png").trim_start_matches("4/");
        assert_refused(read(folder.path(), &options()), &[place, cause]);
    }
    assert_refused(read(folder(grey).path(), &ReadOptions::new(4, 4, 10)), &["0/0.PNG", "8x8"]);
}

#[test]
fn a_pixel_range_may_be_given_in_sixteen_bit_values() {
    for top in [65535, 4095] {
        let deep = |&grey: &u8| ((u32::from(grey) * top / 255) as u16).to_be_bytes();
        let folder = folder(|image| {
            png(ColorType::Grayscale, BitDepth::Sixteen, image.iter().flat_map(deep))
        });
        let range = PixelRange::new(0.0, top.into()).unwrap();
        let given = ReadOptions { pixel_range: Some(range), ..options() };
        assert_same_pictures(&read(folder.path(), &given).unwrap());
        assert_same_pictures(&read(folder.path(), &test_options(range)).unwrap());
    }
}
