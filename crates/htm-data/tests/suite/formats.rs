//! Every way to save the same images reads the same.

use htm_data::{PixelRange, ReadOptions};

use crate::samples::*;

#[test]
fn text_formats_read_alike_plain_or_gzipped() {
    let pixels = names("p", 64);
    let indexed = rows(byte, |at, label, pixels| format!("{at},{label},{pixels}"));
    let wrap = |text: String, line: fn(&str) -> String| text.lines().map(line).collect::<String>();
    let forms = [
        ("USPS", usps()),
        ("LIBSVM", libsvm(1)),
        ("LIBSVM from 0", format!("# made by a script\n{}", libsvm(0))),
        ("header", csv()),
        ("label first", label_first(byte)),
        ("label last", label_last(byte)),
        ("unit range", label_last(unit)),
        ("named last", format!("{pixels},Class\n{}", label_last(signed))),
        ("unusual name", format!("{pixels},Ziffer\n{}", label_last(byte))),
        ("tabs", csv().replace(',', "\t")),
        ("padded", csv().replace(',', " , ")),
        ("decimal commas", label_first(signed).replace(',', ";").replace('.', ",")),
        ("typographic minus", usps().replace('-', "\u{2212}")),
        ("BOM and CRLF", format!("\u{feff}{}", csv().replace('\n', "\r\n"))),
        ("CR", csv().replace('\n', "\r")),
        ("no last line end", csv().trim_end().to_owned()),
        ("empty rows", csv().replace('\n', "\n\n,,,\n")),
        ("title", format!("Digits, scanned 2024,,,\nsep=,\nAt 12:30\n\n{}", csv())),
        ("trailing separators", csv().replace('\n', ",,\n")),
        ("margin", wrap(csv(), |line| format!(",{line}\n"))),
        ("quoted", wrap(csv(), |line| format!("\"{}\"\n", line.replace(',', "\",\"")))),
        ("pandas index", format!(",label,{pixels}\n{indexed}")),
        ("pandas default names", format!(",{}\n{indexed}", names("", 65))),
        ("numbered pixels", format!("{},target\n{}", names("", 64), label_last(byte))),
        ("index without header", indexed.clone()),
        ("R row names", format!("label,{pixels}\n{indexed}")),
        ("NumPy header", format!("# {}# the end\n", csv())),
        (
            "other columns",
            format!(
                "file,{pixels},label,note\n{}",
                rows(byte, |at, label, pixels| format!("{at}.png,{pixels},{label},ok"))
            ),
        ),
    ];
    for (form, text) in forms {
        assert_digits(read_bytes(&text, &options()), form);
        assert_digits(read_bytes(gzip(&text), &options()), form);
    }
}

#[test]
fn utf16_reads_in_both_byte_orders() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = format!("\u{feff}{}", csv()).encode_utf16().flat_map(order).collect();
        assert_digits(read_bytes(bytes, &options()), "UTF-16");
    }
}

#[test]
fn joined_files_may_repeat_the_header() {
    assert_eq!(read_bytes([gzip(csv()), gzip(csv())].concat(), &options()).unwrap().len(), 60);
}

#[test]
fn numbered_columns_are_put_in_order() {
    let set = read_bytes("p10,p11,label,p8,p9\n30,255,a,10,20\n", &ReadOptions::new(2, 2, 1));
    assert_eq!(set.unwrap().pixels(), [10, 20, 30, 255]);
}

#[test]
fn idx_labels_are_found_under_each_spelling() {
    let labels = idx(&[30], &(0..30).map(|at| at % 10).collect::<Vec<u8>>());
    for (images_name, labels_name) in [
        ("train-images-idx3-ubyte", "train-labels-idx1-ubyte"),
        ("t10k-images.idx3-ubyte", "t10k-labels-idx1-ubyte.gz"),
        ("Test_Images.GZ", "test_labels"),
    ] {
        let files = [
            (images_name, &gzip(idx_images())[..]),
            (labels_name, &labels),
            ("other-labels-idx1-ubyte", &[]),
        ];
        assert_digits(read_files(&files, &options()), images_name);
    }
}

#[test]
fn a_missing_libsvm_index_is_the_value_zero_not_the_pixel_zero() {
    let set = read_bytes("2\n1 1:-1 3:1 4:-0.4\n", &ReadOptions::new(2, 2, 2)).unwrap();
    assert_eq!(set.pixels(), [128, 128, 128, 128, 0, 128, 255, 77]);
    assert_eq!(set.labels().unwrap(), [1, 0]);
}

#[test]
fn unlabelled_images_classify_but_do_not_train() {
    let bare = rows(byte, |_, _, pixels| pixels.to_owned());
    let indexed =
        format!(",{}\n{}", names("", 64), rows(byte, |at, _, pixels| format!("{at},{pixels}")));
    for bytes in [bare.into_bytes(), indexed.into_bytes(), idx_images()] {
        let set = read_bytes(&bytes, &test_options(PixelRange::BYTE)).unwrap();
        assert_eq!((set.pixels(), set.class_names().len()), (digits().pixels(), 10));
        assert!(set.labels().is_err());
        assert_refused(read_bytes(&bytes, &options()), &["training needs labels"]);
    }
}

#[test]
fn class_names_merge_spellings_and_sort() {
    let classes = |labels: &[&str]| {
        let rows: String = labels.iter().map(|label| format!("{label},255\n")).collect();
        let set = read_bytes(format!("label,p0\n{rows}"), &ReadOptions::new(1, 1, 10)).unwrap();
        format!("{} {:?}", set.class_names().join(" "), set.labels().unwrap())
    };
    assert_eq!(classes(&["10", "6.0", "+6", "6.0000", "-1", "-0"]), "-1 0 6 10 [3, 2, 2, 2, 0, 1]");
    assert_eq!(classes(&["a", "9", "A", "10", "#"]), "# 10 9 A a [4, 2, 3, 1, 0]");
    assert_eq!(classes(&["caf\u{e9}", "cafe\u{301}"]), "caf\u{e9} [0, 0]");
}
