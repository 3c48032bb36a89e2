//! Training and classifying in RTL alone.

use htm_cosim::zeta::Driver;
use htm_cosim::{BuildOptions, Core, EngineKind, Mismatch, RunOptions, Variant};

use crate::*;

#[test]
fn each_engine_learns_what_the_model_does_in_the_same_cycles() {
    let config = config_with(&[]);
    let verilated = Core::build(&config, &EngineKind::Verilator.into()).unwrap();
    let [simulated, verilated] = [&*SIMULATED, &verilated].map(|core| {
        let mut driver = Driver::new(core, &RunOptions::default()).unwrap();
        let training = driver.train(&images(), labels(), |_| {}).unwrap();
        (training, driver.classify(&images(), |_| {}).unwrap())
    });
    assert_eq!(simulated, verilated);

    let ((training, inference), model) = (simulated, trained_model(&config));
    assert_eq!(training.tables, model.tables());
    let names: Vec<_> = training.phases.iter().map(|(name, _)| name).collect();
    assert_eq!(
        names,
        ["learn_columns", "learn_tam", "group", "learn_top epoch 0", "learn_top epoch 1"]
    );
    assert_eq!(training.phases.iter().map(|(_, cycles)| cycles).sum::<u64>(), training.cycles);
    for (image, answer) in images().into_iter().zip(&inference.answers) {
        let expected = model.classify(image).unwrap();
        assert_eq!((answer.class, &answer.beliefs), (expected.class, &expected.beliefs));
    }
}

#[test]
fn latency_is_that_of_a_lone_image_and_streaming_overlaps() {
    let mut driver = Driver::new(&SIMULATED, &RunOptions::default()).unwrap();
    driver.load(&trained_model(SIMULATED.config()).tables()).unwrap();
    let lone = driver.classify(&images()[..1], |_| {}).unwrap();
    let many = driver.classify(&images(), |_| {}).unwrap();
    assert_eq!([lone.latency, many.latency], [lone.cycles; 2]);
    assert!((lone.cycles + 8 * 16..9 * lone.cycles).contains(&many.cycles), "{many:?}");
}

#[test]
fn a_table_without_bits_is_read_as_zeros() {
    let config = config_with(&["levels.0.columns.fraction_bits=0"]);
    let core = Core::build(&config, &BuildOptions::default()).unwrap();
    let mut last = (0, 0);
    let mut driver = Driver::new(&core, &pausing()).unwrap();
    let training = driver.train(&images(), labels(), |at| last = (at.done, at.total)).unwrap();
    assert_eq!(training.tables, trained_model(&config).tables());
    assert_eq!(last, (26, 26));
}

#[test]
fn an_inference_only_core_equals_the_model_and_refuses_to_train() {
    let options = BuildOptions { variant: Variant::InferenceOnly, ..BuildOptions::default() };
    let core = Core::build(&config_with(&[]), &options).unwrap();
    let examples = (&images()[..], labels());
    let report = htm_cosim::zeta::cosim(&core, &pausing(), examples, &images(), |_| {}).unwrap();
    assert_eq!((report.mismatch, report.results), (None, 9));
    let error = Driver::new(&core, &pausing()).unwrap().train(&images(), labels(), |_| {});
    assert!(error.unwrap_err().to_string().contains("inference-only"));
}

#[test]
fn bad_input_is_no_mismatch() {
    let mut driver = Driver::new(&SIMULATED, &RunOptions::default()).unwrap();
    let errors = [
        (driver.classify(&[[0; 63]], |_| {}).unwrap_err(), "image 0 has 63 pixels"),
        (driver.train(&[[0; 64]], &[3u8], |_| {}).unwrap_err(), "has label 3"),
        (driver.train(&[[0; 64]], &[0u8, 1], |_| {}).unwrap_err(), "1 images and 2 labels"),
        (driver.load(&[]).unwrap_err(), "no level0.column_count"),
    ];
    for (error, words) in errors {
        assert!(!error.is::<Mismatch>() && error.to_string().contains(words), "{error}");
    }
}
