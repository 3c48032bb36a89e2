//! `train` and `classify`, for a cla core.

use crate::{Folder, column};

#[test]
fn a_sequence_of_names_gets_its_next_name() {
    let folder = Folder::new();
    let mut config: serde_json::Value =
        serde_json::from_str(&folder.text("presets cla-small")).unwrap();
    config["fields"] = serde_json::json!([{ "kind": "category", "buckets": 4, "width": 24 }]);
    config["classifier"] = serde_json::json!({ "classes": 4, "horizon": 1, "cells": true, "weight_bits": 8, "margin": 8 });
    config["anomaly"]["range_rule"] = false.into();
    config.as_object_mut().unwrap().remove("predictor");
    folder.write("tune.json", config.to_string());
    folder.write("tune.csv", format!("value\n{}", "do\n=re\nmi\n".repeat(40)));
    assert_eq!(folder.json("stream tune.json --data tune.csv --out rows.csv")["accuracy"], 1.0);
    assert_eq!(column(&folder.read("rows.csv"), 3)[117..], ["'=re", "mi", "do"]);
    assert_eq!(
        folder.json("train tune.json --data tune.csv --holdout 0.2 --out m")["accuracy"],
        1.0
    );
    assert_eq!(folder.json("classify m --data tune.csv")["images"], 120);
}

#[test]
fn odours_are_learned_from_the_built_in_set_and_from_files() {
    let folder = Folder::new();
    let trained = folder.json("train odour --out smell");
    assert!(trained["patterns"] == 140 && trained["accuracy"].as_f64().unwrap() > 0.95);
    assert_eq!(folder.json("classify smell")["accuracy"], trained["accuracy"]);
    assert!(folder.json("classify smell --noise 0.5")["accuracy"].as_f64().unwrap() < 0.2);

    let row = |name: &str, lit| {
        let bits = (0..500).map(|bit| if bit % 5 == lit { ",1" } else { ",0" });
        format!("{name}{}\n", bits.collect::<String>())
    };
    folder.write("mine.csv", (row("rose", 0) + &row("tar", 1)).repeat(3));
    folder.text("train odour --data mine.csv --out mine");
    folder.text("classify mine --data mine.csv --out answers.csv");
    assert_eq!(column(&folder.read("answers.csv"), 1), ["rose", "tar"].repeat(3));
}

#[test]
fn a_sequence_of_bit_vectors_keeps_its_order() {
    let folder = Folder::new();
    let row = |lit: usize| {
        let bits = (0..30).map(|bit| if bit / 10 == lit { ",1" } else { ",0" });
        format!("{}{}\n", ["do", "re", "mi"][lit], bits.collect::<String>())
    };
    folder.write("tune.csv", [0, 1, 2].map(row).concat().repeat(40));
    let next = "odour --set fields.0.buckets=30 --set classifier.horizon=1 --data tune.csv";
    let trained = folder.json(&format!("train {next} --holdout 0.2 --out m"));
    assert_eq!((&trained["correct"], &trained["accuracy"]), (&23.into(), &1.0.into()));
    assert_eq!(folder.json("classify m --data tune.csv --limit 30")["correct"], 29);
    folder.refuses("explore odour --try classifier.cells=false,true", "the rows are shuffled");

    let unlabelled = [0, 1, 2].map(|lit| row(lit)[3..].to_owned());
    folder.write("tune.csv", unlabelled.concat());
    folder.refuses(&format!("train {next}"), "no labels");
}

#[test]
fn no_option_of_a_labelled_series_is_passed_over() {
    let folder = Folder::new();
    let rows = "1,low,high\n9,high,low\n".repeat(30);
    folder.write("train.csv", format!("value,label,other\n{rows}"));
    let classifier = r#"{"classes":2,"horizon":0,"cells":false,"weight_bits":6,"margin":32}"#;
    let train = format!("train cla-small --set classifier={classifier}");
    let tested = format!("{train} --data train.csv --test train.csv");
    assert_eq!(folder.json(&format!("{tested} --out m"))["accuracy"], 1.0);
    assert_eq!(folder.json(&format!("{tested} --test-label-column other"))["accuracy"], 0.0);
    for option in ["--test-label-offset 1", "--test-pixel-range 0..1"] {
        folder.refuses(&format!("{tested} {option}"), "not for a series");
    }
    for option in ["--noise 0.2", "--presentations 3"] {
        folder.refuses(&format!("{train} {option}"), "not for a series");
    }
    folder.refuses("classify m --data train.csv --range 0..99", "in the range 1..9");
    folder.refuses("classify m", "give its series with --data");
}
