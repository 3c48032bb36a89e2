//! The options that choose and convert data.

use crate::{Folder, SMALL, column, corners};

fn trained(labels: [&str; 3], range: [i32; 2]) -> Folder {
    let folder = Folder::new();
    folder.write("train.csv", corners(labels, range));
    folder.text(&format!("train {SMALL} --data train.csv --out model"));
    folder
}

#[test]
fn a_limit_samples_every_class_of_a_sorted_file_and_keeps_row_numbers() {
    let names = ["ant", "bee", "cow"];
    let folder = trained(names, [0, 255]);
    let report = folder.json("classify model --data train.csv --limit 10 --out p.csv");
    assert_eq!((&report["images"], &report["accuracy"]), (&10.into(), &1.0.into()));
    assert!(names.iter().all(|&name| report["predicted"][name] != 0), "{report}");

    let csv = folder.read("p.csv");
    assert!(csv.starts_with("image,prediction,label,belief_ant,belief_bee,belief_cow\n"));
    let images: Vec<usize> = column(&csv, 0).iter().map(|n| n.parse().unwrap()).collect();
    assert!(images.is_sorted());
    let expected: Vec<_> = images.iter().map(|image| names[(image - 1) / 10]).collect();
    assert_eq!([column(&csv, 1), column(&csv, 2)], [&expected[..]; 2]);

    folder.text("classify model --data train.csv --limit 10 --out p.csv --in-order");
    assert_eq!(column(&folder.read("p.csv"), 2), ["ant"; 10]);
}

#[test]
fn training_data_is_shuffled_before_it_is_limited() {
    let folder = trained(["1", "2", "3"], [0, 255]);
    let correct = |options| {
        let line = format!("train {SMALL} --data train.csv --test train.csv --limit 10 {options}");
        let report = folder.json(&format!("{line} --out limited"));
        assert_eq!((&report["patterns"], &report["test_images"]), (&10.into(), &10.into()));
        folder.json("classify limited --data train.csv")["correct"].clone()
    };
    assert_eq!(correct(""), 30);
    assert_eq!(correct("--in-order"), 10);
}

#[test]
fn a_holdout_splits_the_file() {
    let folder = trained(["1", "2", "3"], [0, 255]);
    let report = folder.json(&format!("train {SMALL} --data train.csv --holdout 0.2"));
    assert_eq!((&report["patterns"], &report["correct"]), (&24.into(), &6.into()));
    assert!(folder.json(&format!("train {SMALL} --data train.csv"))["accuracy"].is_null());
}

#[test]
fn unlabelled_images_get_predictions_that_stay_text() {
    let folder = trained(["=1+1", "-2", "@x"], [0, 255]);
    folder.write("new.csv", corners([""; 3], [0, 255]));
    assert!(folder.json("classify model --data new.csv --out p.csv")["accuracy"].is_null());
    let csv = folder.read("p.csv");
    assert_eq!(column(&csv, 1), [["'=1+1"; 10], ["-2"; 10], ["'@x"; 10]].concat());
    assert_eq!(column(&csv, 2), [""; 30]);
    folder.refuses(&format!("train {SMALL} --data train.csv --test new.csv"), "no labels");
}

#[test]
fn a_model_remembers_its_pixel_range() {
    let folder = trained(["1", "2", "3"], [-1, 1]);
    assert_eq!(folder.json("classify model --data train.csv")["accuracy"], 1.0);
    folder.write("bytes.csv", corners(["1", "2", "3"], [0, 255]));
    folder.refuses("classify model --data bytes.csv", "--pixel-range");
    assert_eq!(
        folder.json("classify model --data bytes.csv --pixel-range 0..255")["accuracy"],
        1.0
    );
}

#[test]
fn the_test_file_has_its_own_range_and_offset() {
    let folder = Folder::new();
    folder.write("train.csv", corners(["0", "1", "2"], [-5, 5]));
    folder.write("test.csv", corners(["1", "2", "3"], [-90, 90]));
    let train = format!("train {SMALL} --data train.csv --pixel-range -5..5 --test test.csv");
    folder.refuses(&format!("{train} --test-label-offset -1"), "--test-pixel-range");
    let train = format!("{train} --test-pixel-range -90..90");
    folder.refuses(&train, "--test-label-offset=-1");
    assert_eq!(folder.json(&format!("{train} --test-label-offset -1"))["accuracy"], 1.0);
}

#[test]
fn a_model_of_a_file_is_not_tested_on_the_built_in_digits() {
    trained(["0", "1", "2"], [0, 255]).refuses("classify model", "--data");
}
