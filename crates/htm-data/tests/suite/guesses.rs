//! The label column, the pixel range and the classes are right or refused.

use htm_data::{PixelRange, ReadOptions};

use crate::samples::*;

#[test]
fn an_unclear_label_column_is_asked_for() {
    let text = "0,255,0,9,0\n0,0,255,0,0\n";
    let mut options = ReadOptions::new(2, 2, 10);
    assert_refused(read_bytes(text, &options), &["--label-column"]);
    for (column, image) in [("first", [255, 0, 9, 0]), ("LAST", [0, 255, 0, 9])] {
        options.label_column = Some(column.parse().unwrap());
        assert_eq!(read_bytes(text, &options).unwrap().image(0), image);
    }
}

#[test]
fn a_blank_corner_is_not_taken_for_the_label() {
    let options = ReadOptions::new(2, 2, 3);
    let table = |classes| {
        (0..40)
            .map(|row| format!("0,{},255,{},{}\n", row % 2 * 200, row * 6, row % classes))
            .collect::<String>()
    };
    assert_eq!(read_bytes(table(3), &options).unwrap().class_names(), ["0", "1", "2"]);
    assert_refused(read_bytes(table(5), &options), &["5 classes", "holds 3"]);
    assert_refused(read_bytes(table(3) + "0,0,255,0,1.5\n", &options), &["--label-column"]);
}

#[test]
fn one_class_is_read_from_either_end() {
    for text in ["7,0,0,255,0,0,0,0,0,0\n", "0,0,255,0,0,0,0,0,0,7\n"] {
        let set = read_bytes(text, &ReadOptions::new(3, 3, 10)).unwrap();
        assert_eq!((set.class_names()[0].as_str(), set.pixels()[2]), ("7", 255));
    }
}

#[test]
fn a_label_column_is_chosen_by_name() {
    let text = format!(
        "writer,glyph,{}\n{}",
        names("p", 64),
        rows(byte, |at, label, pixels| format!("{},{label},{pixels}", at % 3))
    );
    let named = |name: &str| ReadOptions { label_column: Some(name.parse().unwrap()), ..options() };
    assert_refused(
        read_bytes(&text, &options()),
        &["\"writer\", \"glyph\"", "--label-column NAME"],
    );
    assert_digits(read_bytes(&text, &named("Glyph")), "named");
    assert_refused(read_bytes(&text, &named("kind")), &["no column is named"]);
    assert_refused(read_bytes(csv(), &named("last")), &["shows a pixel"]);
}

#[test]
fn usual_ranges_are_recognised() {
    for (pixels, range, middle) in [
        ("-1,0,1", "-1..1", 128),
        ("0,0.2,1", "0..1", 51),
        ("0,4,16", "0..16", 64),
        ("0,5,15", "0..15", 85),
        ("0,100,254", "0..255", 100),
        ("0,514,65535", "0..65535", 2),
    ] {
        let set = read_bytes(format!("cat,{pixels}\n"), &ReadOptions::new(3, 1, 1)).unwrap();
        assert_eq!((set.pixel_range(), set.pixels()[1]), (range.parse().unwrap(), middle));
    }
}

#[test]
fn an_unclear_range_is_asked_for() {
    let mut options = ReadOptions::new(3, 1, 1);
    for pixels in ["-0.42,0,2.82", "0,20,40", "-0.5,0,0.5", "0,0,0", "0,9,300"] {
        assert_refused(read_bytes(format!("cat,{pixels}\n"), &options), &["--pixel-range"]);
    }
    for stray in ["255", "-1", "16"] {
        let text = "cat,0,1,0.5\n".repeat(100) + &format!("cat,0,1,{stray}\n");
        assert_refused(read_bytes(text, &options), &["line 101", "--pixel-range"]);
    }
    options.pixel_range = Some("0..40".parse().unwrap());
    assert_eq!(read_bytes("cat,0,8,40\n", &options).unwrap().pixels(), [0, 51, 255]);
    assert_refused(read_bytes("cat,0,8,41\n", &options), &["line 1", "41 is outside"]);
    assert!(["1..1", "0..inf", "0-255"].iter().all(|text| text.parse::<PixelRange>().is_err()));
}

#[test]
fn test_data_on_another_scale_is_refused() {
    let scales = [
        (byte as fn(u8) -> String, PixelRange::BYTE),
        (unit, PixelRange::UNIT),
        (signed, PixelRange::SIGNED_UNIT),
    ];
    for (pixel, own) in scales {
        for (_, trained) in scales {
            let mut options = test_options(trained);
            if own != trained {
                assert_refused(
                    read_bytes(label_first(pixel), &options),
                    &[&format!("scale was {trained}")],
                );
                options.pixel_range = Some(own);
            }
            assert_digits(read_bytes(label_first(pixel), &options), "test data");
        }
    }
}

#[test]
fn test_data_takes_the_trained_classes_and_scale() {
    let options = ReadOptions::new(2, 1, 3)
        .matching(known(&["6", "cat", "dog"].map(String::from), PixelRange::BYTE));
    let set = read_bytes("label,p0,p1\ndog,0,90\n6.0000,0,3\n", &options).unwrap();
    assert_eq!((set.labels().unwrap(), set.pixels()), (&[2, 0][..], &[0, 90, 0, 3][..]));
    assert_refused(
        read_bytes("dog,0,90\neel,0,3\n", &options),
        &["line 2", "\"eel\" is not a trained class"],
    );
}

#[test]
fn the_two_editions_of_usps_do_not_mix() {
    let pixel = |index: i32| index % 2 * 2 - 1;
    let zip = |label| {
        (1..=256).fold(format!("{label}"), |line, at| {
            format!("{line} {}", if at % 16 == 8 { 1 } else { -1 })
        }) + "\n"
    };
    let svm = |label| {
        (1..=256).fold(format!("{label}"), |line, at| format!("{line} {at}:{}", pixel(at))) + "\n"
    };
    let trained = |first: i32| {
        let names: Vec<_> = (first..first + 10).map(|label| label.to_string()).collect();
        ReadOptions::new(16, 16, 10).matching(known(&names, PixelRange::SIGNED_UNIT))
    };
    for (text, first, offset, digit) in
        [(svm(10), 0, -1, 9), (svm(4), 0, -1, 3), (zip(0), 1, 1, 0), (zip(3), 1, 1, 3)]
    {
        assert_refused(read_bytes(&text, &trained(first)), &[&format!("--label-offset={offset}")]);
        let converted = ReadOptions { label_offset: Some(offset), ..trained(first) };
        assert_eq!(read_bytes(&text, &converted).unwrap().labels().unwrap(), [digit]);
    }
    assert_eq!(read_bytes(svm(4), &trained(1)).unwrap().labels().unwrap(), [3]);
}
