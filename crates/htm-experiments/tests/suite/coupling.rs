//! The L-index.

use std::fs;

use htm_experiments::l_index::{Codes, DelayVectors, Settings, l_index};
use htm_experiments::studies::coupling::{Analysis, driver_and_driven, study};
use htm_experiments::{Options, Work};

#[test]
fn it_matches_a_case_worked_out_on_paper() {
    let states = |series: &[f64]| DelayVectors::new(series, 1, 1).unwrap();
    let (x, y) = (states(&[0.0, 1.0, 3.0, 7.0]), states(&[0.0, 8.0, 1.0, 3.0]));
    let settings = Settings { neighbours: 1, exclusion: 0, references: 4 };
    // Y's neighbours rank 2, 3, 2, 1 in X, and X's rank 3, 3, 3, 1 in Y. A term is 2 - rank.
    let index = l_index(&x, &y, settings).unwrap();
    assert_eq!((index.x_given_y, index.y_given_x), (0.0, -0.5));
    assert_eq!(l_index(&x, &x, settings).unwrap().x_given_y, 1.0);
}

#[test]
fn codes_that_all_tie_give_chance() {
    let (same, own) = (Codes(vec![vec![1]; 200]), Codes((0..200).map(|it| vec![it]).collect()));
    let index = l_index(&same, &own, Settings::default()).unwrap();
    assert_eq!((index.x_given_y, index.y_given_x), (0.0, 0.0));
}

#[test]
fn series_and_codes_find_the_driver_and_invent_none() {
    let options = Options::with_seeds(1);
    let measure = |coupling| {
        let pair = driver_and_driven(coupling, 1);
        Analysis::USUAL.measure(&pair, (&options, 1), &mut Work::default()).unwrap()
    };
    for (coupled, apart) in measure(4.0).into_iter().zip(measure(0.0)) {
        assert!(coupled.direction() > 0.2, "{coupled:?}");
        assert!(apart.x_given_y.abs() < 0.15 && apart.direction().abs() < 0.05, "{apart:?}");
    }
}

#[test]
fn a_file_that_cannot_be_analysed_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pair.csv");
    let [x, y] = ["a", "b"].map(|column| Some(column.to_owned()));
    let analysis = Analysis { data: Some(path.clone()), x, y, ..Analysis::USUAL };
    let rows = |count, y: fn(usize) -> usize| {
        (0..count).fold("a,b\n".to_owned(), |text, row| text + &format!("{},{}\n", row % 7, y(row)))
    };
    for (text, cause) in [
        (rows(5, |row| row), "too few"),
        (rows(100, |row| row), "need 112"),
        (rows(200, |_| 3), "constant"),
        (rows(2, |row| row) + "1,\n2,3\n", "line 4"),
    ] {
        fs::write(&path, text).unwrap();
        let error = study(&Options::with_seeds(1), &analysis).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
