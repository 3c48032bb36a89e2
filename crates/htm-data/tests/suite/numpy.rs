//! NumPy arrays, in the types, shapes and files that people save them in.

use std::io::{Cursor, Write};

use htm_data::PixelRange;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::samples::*;

fn npy(dtype: &str, order: &str, shape: &str, cells: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}, }}  \n");
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()];
    start.concat().into_iter().chain(cells).collect()
}

fn npz(arrays: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let deflated = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for (name, bytes) in arrays {
        archive.start_file(format!("{name}.npy"), deflated).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn images() -> Vec<u8> {
    npy("|u1", "False", "(30, 8, 8)", digits().pixels().to_vec())
}

fn classes() -> Vec<u16> {
    digits().labels().unwrap().to_vec()
}

fn labels() -> Vec<u8> {
    npy("<i8", "False", "(30,)", classes().into_iter().flat_map(|c| i64::from(c).to_le_bytes()))
}

fn with_label_last() -> Vec<u8> {
    let set = digits();
    let rows =
        set.images().zip(classes()).flat_map(|(image, class)| [image, &[class as u8]].concat());
    npy("|u1", "False", "(30, 65)", rows)
}

pub fn samples() -> [Vec<u8>; 3] {
    [images(), with_label_last(), npz(&[("x", &images()), ("y", &labels())])]
}

#[test]
fn every_type_shape_and_order_gives_the_same_images() {
    let pixels = digits().pixels().to_vec();
    let each = || pixels.iter().copied();
    let transposed = (0..pixels.len()).map(|at| pixels[at % 30 * 64 + at / 30 % 8 * 8 + at / 240]);
    let signed = each().flat_map(|pixel| (f64::from(pixel) / 127.5 - 1.0).to_be_bytes());
    let unit = each().flat_map(|pixel| (f32::from(pixel) / 255.0).to_le_bytes());
    for (form, images) in [
        ("bytes", images()),
        ("gzipped", gzip(images())),
        ("Python 2", npy("|u1", "False", "(30L, 64L)", each())),
        ("Fortran order", npy("|u1", "True", "(30, 8, 8)", transposed)),
        ("channels last", npy("<f4", "False", "(30, 8, 8, 1)", unit)),
        ("channels first", npy(">f8", "False", "(30, 1, 8, 8)", signed)),
        ("short integers", npy("<i2", "False", "(30, 64)", each().flat_map(|pixel| [pixel, 0]))),
    ] {
        let files = [("X_train.npy", &images[..]), ("y_train.npy", &labels()), ("y_test.npy", b"")];
        assert_digits(read_files(&files, &options()), form);
    }
    assert_digits(read_bytes(with_label_last(), &options()), "a label column");
}

#[test]
fn every_form_of_labels_gives_the_same_classes() {
    let digit = |class: u16| b'0' + class as u8;
    let one_hot =
        classes().into_iter().flat_map(|class| (0..10).map(move |at| (at == class).into()));
    let letters = classes().into_iter().flat_map(|class| [digit(class), 0, 0, 0, 0, 0, 0, 0]);
    for (form, labels) in [
        ("one-hot", npy("|b1", "False", "(30, 10)", one_hot)),
        ("text", npy("<U2", "False", "(30,)", letters)),
        ("bytes", npy("|S1", "False", "(30, 1)", classes().into_iter().map(digit))),
    ] {
        let files = [("train-images.npy", &images()[..]), ("train-labels.npy", &labels)];
        assert_digits(read_files(&files, &options()), form);
    }
}

#[test]
fn an_archive_gives_training_and_test_their_own_arrays() {
    let (x, y) = (images(), labels());
    for names in [["x", "y"], ["arr_0", "arr_1"], ["data", "target"], ["trainX", "trainY"]] {
        let archive = npz(&[(names[1], &y), (names[0], &x)]);
        assert_digits(read_bytes(archive, &options()), names[0]);
    }
    let one = npy("|u1", "False", "(8, 8)", digits().image(3).to_vec());
    let both = npz(&[("x_test", &one), ("x_train", &x), ("y_train", &y)]);
    assert_digits(read_bytes(&both, &options()), "the training part");
    let test = read_bytes(&both, &test_options(PixelRange::BYTE)).unwrap();
    assert_eq!(test.pixels(), digits().image(3));
    assert_refused(read_bytes(npz(&[("a", &x), ("b", &y)]), &options()), &["a.npy", "x and y"]);
}

#[test]
fn unusable_arrays_are_refused_with_the_cause() {
    let refused = |bytes: Vec<u8>, parts| assert_refused(read_bytes(bytes, &options()), parts);
    refused(images(), &["no labels", "y_train"]);
    refused(images()[..200].to_vec(), &["truncated"]);
    refused(npy("|O", "False", "(30, 64)", []), &["astype"]);
    refused(npy("|u1", "False", "(30, 8, 8, 3)", []), &["[30, 8, 8, 3]", "grey"]);
    refused(npy("|u1", "False", "(999999999999, 64)", []), &["limit"]);
    refused(npy("<f4", "False", "(8, 8)", f32::NAN.to_le_bytes().repeat(64)), &["image 1", "NaN"]);
    let few = npy("|u1", "False", "(2,)", [0, 1]);
    let files = [("x.npy", &images()[..]), ("y.npy", &few)];
    assert_refused(read_files(&files, &options()), &["y.npy", "30 images"]);
}
