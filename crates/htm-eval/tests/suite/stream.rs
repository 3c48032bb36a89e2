//! From rows to steps, and NAB's alarms.

use std::io::Cursor;

use htm_config::{ClaConfig, Config};
use htm_eval::nab::{Benchmark, Verdict};
use htm_model::ClaModel;
use htm_model::cla::Value::{Bits, Missing, Word};
use htm_stream::{Feed, Note, Scaling, Series, Signal, is_orderless};

fn config(overrides: &[&str]) -> ClaConfig {
    let overrides: Vec<_> = overrides.iter().map(ToString::to_string).collect();
    Config::load("cla-small", &overrides).unwrap().cla().unwrap().clone()
}

fn series(config: &ClaConfig, text: &str) -> Series {
    let scaling = Scaling::new(config);
    let feed = Feed::pipe(Cursor::new(text.to_owned()), "input", &scaling.request(), scaling);
    feed.unwrap().load().unwrap()
}

#[test]
fn every_kind_of_field_finds_its_column_and_its_word() {
    let fields = r#"fields=[
        {"kind": "scalar", "range": [0, 10], "buckets": 8},
        {"kind": "category", "buckets": 2},
        {"kind": "cyclic", "column": "wind", "range": [0, 360], "buckets": 8},
        {"kind": "bits", "column": "pins", "buckets": 3},
        {"kind": "time_of_day", "buckets": 4},
        {"kind": "weekday", "buckets": 7},
        {"kind": "time_of_week", "buckets": 7}]"#;
    let text = "sky,Wind,when,pins,load\nsun,-90,2024-01-01 06:00,101,10\n\
        fog,0,2024-01-04 12:00,000,11\nhail,,2024-01-04 12:00,,\n";
    let steps = series(&config(&[fields]), text).steps;
    let pins = Bits(vec![true, false, true]);
    let first = [Word(65535), Word(0), Word(49152), pins, Word(16384), Word(0), Word(2341)];
    assert_eq!(steps[0].input.values, first);
    assert_eq!(steps[1].input.values[4..], [Word(32768), Word(28087), Word(32768)]);
    assert_eq!(steps[2].input.values[..4], [Missing, Word(65535), Missing, Missing]);
    let notes: Vec<_> = steps.iter().map(|step| &step.notes[..]).collect();

    assert_eq!(notes, [&[][..], &[Note::Clipped], &[Note::Missing, Note::Unknown, Note::Repeated]]);
}

#[test]
fn the_host_works_out_the_alarms_that_another_config_would_raise() {
    let verdicts = |config: &ClaConfig, series: &Series| -> Vec<Verdict> {
        let mut model = ClaModel::new(config).unwrap();
        series.steps.iter().map(|step| model.step(&step.input).unwrap().into()).collect()
    };
    let low_level = "anomaly.alarm_level_alone=1";
    let (with, without) = (config(&[low_level]), config(&[low_level, "anomaly.range_rule=false"]));
    let series =
        Feed::signal(Signal::Regimes, 4000, 1, Scaling::new(&with)).unwrap().load().unwrap();
    let (run, other_run) = (verdicts(&with, &series), verdicts(&without, &series));
    let benchmark = Benchmark { series, windows: vec![2000..=2200] };
    assert_eq!(benchmark.tally_with(&run, &with.anomaly), benchmark.tally(&run));
    assert_eq!(benchmark.tally_with(&run, &without.anomaly), benchmark.tally(&other_run));
    assert_ne!(benchmark.tally(&run), benchmark.tally(&other_run));
}

#[test]
fn rows_are_in_a_free_order_only_if_nothing_below_the_classifier_remembers() {
    let classifier =
        r#"classifier={"classes":2,"horizon":0,"cells":false,"weight_bits":6,"margin":1}"#;
    let mut stacked = config(&[classifier]);
    for key in
        ["layers.0.pooler.assist=2", "layers.0.pooler.persistence=2", "classifier.cells=true"]
    {
        assert!(!is_orderless(&config(&[classifier, key])), "{key}");
    }
    let mut upper = stacked.layers[0];
    upper.inputs = serde_json::from_str(r#"{"predicted_cells":0}"#).unwrap();
    stacked.layers.push(upper);
    assert!(is_orderless(&stacked));
    stacked.classifier.as_mut().unwrap().layer = 1;
    assert!(!is_orderless(&stacked));
}
