//! `explore` and `report`.

use std::fs;

use serde_json::Value;

use crate::{Folder, SMALL, corners, stdout};

const SEARCH: &str = "explore tiny --columns 16 --groups 4 --top-columns 12,40";

fn names(folder: &Folder, path: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(path)).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn files_of(search: &Value) -> Vec<String> {
    let points = search["front"].as_array().unwrap().iter();
    points.map(|point| format!("{}.json", point["name"].as_str().unwrap())).collect()
}

#[test]
fn each_config_on_the_front_gives_its_figures_again() {
    let folder = Folder::new();
    let clock = "--clock-mhz 50";
    let search =
        folder.json(&format!("{SEARCH} {clock} --seed 3 --min-throughput 200000 --out found"));
    assert!(files_of(&search).len() > 1);
    for (point, file) in search["front"].as_array().unwrap().iter().zip(files_of(&search)) {
        let estimate = folder.json(&format!("estimate found/{file} {clock}"));
        for key in ["area_um2", "memory_bits", "cycles_per_inference", "inferences_per_second"] {
            assert_eq!(estimate[key], point[key], "{key}");
        }
        assert!(point["inferences_per_second"].as_f64().unwrap() >= 200_000.0);
        let trained = folder.json(&format!("train found/{file} --holdout 0.2 --seed 3"));
        assert_eq!(trained["accuracy"], point["accuracy"]);
    }
}

#[test]
fn a_search_replaces_its_own_files_and_no_others() {
    let folder = Folder::new();
    let first = files_of(&folder.json(&format!("{SEARCH} --out found")));
    let edited = format!("found/{}", first[0]);
    let edit = folder.read(&edited).replace("\"epochs\": 3", "\"epochs\": 4");
    folder.write(&edited, &edit);
    folder.refuses(&format!("{SEARCH} --out found"), "was edited");

    let second = folder.json("explore tiny --columns 8 --groups 4 --top-columns 12 --out found");
    let mut expected = [files_of(&second), vec![first[0].clone(), "search.json".into()]].concat();
    expected.sort();
    assert_eq!(names(&folder, "found"), expected);
    assert_eq!(folder.read(&edited), edit);

    folder.write("search.json", "mine");
    folder.refuses(&format!("{SEARCH} --out ."), "is not a search");
}

#[test]
fn unmet_limits_exit_1_and_bad_ones_2() {
    let folder = Folder::new();
    for (limit, named) in [
        ("--max-area 0.01mm2", "at most 0.010 mm2 of area: the nearest"),
        ("--max-area 2", "at most 2 um2 of area"),
        ("--min-throughput 1e8", "throughput"),
        ("--min-accuracy 100%", "points short"),
        ("--tech ecp5 --max-luts 10", "at most 10 LUTs"),
    ] {
        let text = stdout(&folder.command(&format!("{SEARCH} {limit}")).output().unwrap(), 1);
        assert!(text.contains(named), "{text}");
    }
    folder.refuses(&format!("{SEARCH} --max-luts 10"), "does not count LUTs");
    folder.refuses(&format!("{SEARCH} --min-accuracy 97"), "97%");
    folder.refuses(&format!("{SEARCH} --test images.csv"), "--test");
    folder.refuses("explore tiny --columns 32,50000", "50000");
}

#[test]
fn a_report_takes_a_config_a_model_or_a_search() {
    let folder = Folder::new();
    let page = |line: &str| {
        folder.text(&format!("report {line} --out page.html"));
        folder.read("page.html")
    };
    assert!(page("tiny").contains("Area by block"));

    folder.write("corners.csv", corners(["<a>", "b", "c"], [0, 255]));
    folder.text(&format!("train {SMALL} --data corners.csv --out corners.model"));
    assert!(page("corners.model").contains("Not measured"));
    let tested = page("corners.model --data corners.csv");
    assert!(tested.contains("30 of 30 right") && tested.contains("&lt;a&gt;"));
    assert!(page(&format!("{SMALL} --data corners.csv")).contains("6 of 6 right"));
    let accuracy = &folder.json("train tiny --out tiny.model")["accuracy"];
    assert_eq!(&folder.json("report tiny.model --out page.html")["accuracy"], accuracy);

    let printed = folder.text(&format!("{SEARCH} --out found --report found/front.html --json"));
    folder.write("printed.json", printed);
    assert_eq!(page("found"), folder.read("found/front.html"));
    assert_eq!(page("printed.json"), folder.read("found/front.html"));

    folder.refuses("report found --tech ecp5 --out page.html", "keeps the data, tech");
    folder.refuses("report tiny.model --set name=x --out page.html", "only a config");
    folder.write("mine.html", "<!DOCTYPE html>\n<p>mine");
    folder.refuses("report tiny --out mine.html", "is not a report");
}
