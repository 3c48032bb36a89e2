//! Bad files get a message with the file, the place and the cause.

use htm_data::limits::MAX_LINE_BYTES;
use htm_data::{ReadOptions, read};

use crate::samples::*;

#[test]
fn a_wrong_image_size_is_refused_in_every_format() {
    for bytes in [csv().into_bytes(), usps().into_bytes(), libsvm(1).into_bytes(), idx_images()] {
        for side in [4, 16] {
            let result = read_bytes(&bytes, &ReadOptions::new(side, side, 10));
            assert_refused(result, &["my data", &format!("expects {side}x{side}"), "image size"]);
        }
    }
    // Two fields too many are not an index and a label.
    assert_refused(read_bytes(label_last(byte), &ReadOptions::new(9, 7, 10)), &["expects 9x7"]);
}

#[test]
fn truncated_files_are_refused() {
    for bytes in [
        usps().into_bytes(),
        csv().into_bytes(),
        libsvm(1).into_bytes(),
        idx_images(),
        gzip(csv()),
        gzip(idx_images()),
    ] {
        for lost in [7, 20] {
            assert_refused(
                read_bytes(&bytes[..bytes.len() - lost], &options()),
                &["my data", "truncated"],
            );
        }
    }
}

#[test]
fn a_bad_cell_is_named_with_its_line() {
    for (row, cause) in [
        ("a,0,NaN,255", "\"NaN\" is not a finite number"),
        ("a,0,1e99,255", "not a finite number"),
        ("a,0,,255", "empty"),
        ("a,0,1,x", "\"x\" is not"),
        ("NaN,0,1,255", "label is missing"),
        (",0,1,255", "label is missing"),
        ("CAT.,0,1,255", "is nearly \"cat\""),
        ("rest\",0,1,255", "quote is not closed"),
        ("a,0,1,255,3", "5 fields"),
    ] {
        for header in ["label,p0,p1,p2", ""] {
            let text = format!("{header}\r\ncat,0,9,255\r\n\r\n{row}\r\ndog,0,9,255\r\n");
            assert_refused(read_bytes(text, &ReadOptions::new(3, 1, 10)), &["line 4", cause]);
        }
    }
}

#[test]
fn files_without_images_are_refused() {
    let header = format!("label,{}\n", names("p", 64));
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (&gzip("\n \n"), "empty"),
        (header.as_bytes(), "no line holds an image"),
        (b"BZh91AY", "bunzip2"),
        (b"a\0b", "UTF-8"),
        (&idx(&[2], &[1, 2]), "label file"),
        (&idx(&[0, 8, 8], &[]), "empty"),
    ] {
        assert_refused(read_bytes(bytes, &options()), &[cause]);
    }
    let folder = tempfile::tempdir().unwrap();
    assert_refused(read(folder.path(), &options()), &["folder"]);
    assert_refused(
        read(folder.path().join("absent.csv"), &options()),
        &["absent.csv", "cannot open"],
    );
}

#[test]
fn limits_are_kept() {
    assert_refused(read_bytes(csv(), &ReadOptions::new(8, 8, 9)), &["10 classes", "holds 9"]);
    assert_refused(read_bytes(csv(), &ReadOptions::new(0, 8, 9)), &["impossible"]);
    assert_refused(read_bytes(idx(&[u32::MAX, 8, 8], &[]), &options()), &["past the limit"]);
    assert_refused(read_bytes(vec![b'1'; MAX_LINE_BYTES + 1], &options()), &["line 1", "16 MiB"]);
    assert_refused(read_bytes("words\n".repeat(200), &options()), &["first 100 lines"]);
}

#[test]
fn idx_labels_must_match_their_images() {
    for (labels, cause) in
        [(idx(&[29], &[0; 29]), "30 images"), (idx(&[30], &[0; 29]), "truncated")]
    {
        let files = [("a-images", &idx_images()[..]), ("a-labels", &labels)];
        assert_refused(read_files(&files, &options()), &["a-labels", cause]);
    }
}

#[test]
fn a_spoilt_label_among_numbers_makes_no_class() {
    let read = |label: &str| {
        let text =
            format!("label,p0,p1,p2\n{}{label},0,9,255\n", "6,0,9,255\n7,255,9,0\n".repeat(10));
        read_bytes(text, &ReadOptions::new(3, 1, 10))
    };
    for label in ["#DIV/0!", "#NAME?", "inf", "NULL", "about 6", "6?", "\u{ff16}"] {
        assert_refused(read(label), &["line 22", "among numbers"]);
    }
    assert_refused(read("n/a"), &["line 22", "missing"]);
    for label in ["blank", "+", "#"] {
        assert!(read(label).unwrap().class_names().contains(&label.to_owned()));
    }
}
