//! `stream`: files, pipes, odd rows, and saving.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::{Folder, column, stdout};

const HEADER: &str = "step,timestamp,value,prediction,anomaly,level,alarm,note";

/// Hourly rows of a daily saw, with a spike at hour 500.
pub fn hours(hours: std::ops::Range<usize>) -> String {
    let row = |hour: usize| {
        let value = if hour == 500 { 90.0 } else { 0.1 * (100 + hour % 24 * 7) as f64 };
        format!("2024-01-{:02} {:02}:00:00,{value:.1}\n", 1 + hour / 24, hour % 24)
    };
    hours.map(row).collect()
}

fn meter() -> Folder {
    let folder = Folder::new();
    folder.write("my.csv", format!("Read at,Load (kW)\n{}", hours(0..600)));
    folder
}

fn start(folder: &Folder, line: &str) -> Child {
    let mut command = folder.command(line);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_users_file_is_predicted_and_its_spike_flagged() {
    let folder = meter();
    let result = folder.json("stream cla --data my.csv --out rows.csv --report run.html");
    let rows = folder.read("rows.csv");
    assert_eq!((&result["steps"], rows.lines().next()), (&600.into(), Some(HEADER)));
    assert!(rows.lines().nth(2).unwrap().starts_with("2,2024-01-01 01:00:00,10.7,"));
    let alarms = column(&rows, 6);
    assert!(alarms[500] == "1" && !alarms[300..500].contains(&"1"));
    assert!((column(&rows, 3)[479].parse::<f64>().unwrap() - 10.0).abs() < 4.0);
    assert_eq!(folder.text("stream cla --data my.csv"), rows);
    assert!(folder.read("run.html").contains("<td>2024-01-21 20:00:00</td><td>90</td>"));

    let mut child = start(&folder, "stream cla --data -");
    child.stdin.take().unwrap().write_all(&folder.bytes("my.csv")).unwrap();
    assert_eq!(stdout(&child.wait_with_output().unwrap(), 0), rows);
}

#[test]
fn resuming_is_never_stopping() {
    let folder = meter();
    // The rest starts with a repeated timestamp, and has a value far past the saved range.
    let (first, rest) = (hours(0..301), hours(300..600));
    folder.write("first.csv", &first);
    folder.write("rest.csv", &rest);
    folder.write("all.csv", first + &rest);
    let whole = folder.text("stream cla-small --data all.csv --range 10..26.1 --save whole");
    let before = folder.text("stream cla-small --data first.csv --save state --save-every 100");
    let after = folder.text("stream cla-small --data rest.csv --resume state --save resumed");
    assert_eq!(before + after.split_once('\n').unwrap().1, whole);
    assert_eq!(folder.bytes("resumed"), folder.bytes("whole"));
    assert_eq!(folder.text("stream --resume state --data all.csv --skip 301"), after);
    assert_eq!([column(&after, 7)[0], column(&after, 7)[200]], ["repeated", "clipped"]);
    assert_eq!(column(&after, 6)[200], "1");

    folder.refuses("stream cla --resume state", "layers.0.pooler.columns is");
    folder.refuses("stream --resume state --range 0..99", "in the range 10..26.1");
    folder.refuses("stream --resume state --save state", "give its series with --data");
    folder.text("stream --resume state --signal sine --limit 5");
    folder.text("stream cla-small --limit 5 --save state");
    folder.text("stream --resume state --limit 5");
}

#[test]
fn odd_rows_are_steps_with_a_note() {
    let folder = Folder::new();
    let text = "t,v\n2024-01-01,\n2024-01-02,5\n2024-01-02,NaN\n2024-01-01,1e308\n,-1e308\n";
    folder.write("odd.csv", text);
    let rows = folder.text("stream cla-small --data odd.csv");
    assert_eq!(column(&rows, 7), ["missing", "", "missing repeated", "backward", "undated"]);
    for cell in [3, 4].into_iter().flat_map(|at| column(&rows, at)) {
        assert!(cell.parse::<f64>().unwrap().is_finite());
    }
    folder.write("flat.csv", "7\n7\n7\n");
    let flat = folder.text("stream cla-small --data flat.csv");
    assert!(column(&flat, 3).iter().all(|cell| (cell.parse::<f64>().unwrap() - 7.0).abs() < 1e-3));
}

#[test]
fn a_pipe_is_answered_row_by_row_and_may_close() {
    let folder = Folder::new();
    let mut child = start(&folder, "stream cla-small --data - --range 0..9");
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    input.write_all(b"value\n3\n").unwrap();
    assert_eq!(lines.next().unwrap(), HEADER);
    assert!(lines.next().unwrap().starts_with("1,,3,"));
    input.write_all(b"4\n\n").unwrap();
    assert!(lines.next().unwrap().starts_with("2,,4,"));
    drop(lines);
    input.write_all(b"5\n").unwrap();
    let end = child.wait_with_output().unwrap();
    let notes = String::from_utf8_lossy(&end.stderr);
    assert!(end.status.success() && notes.lines().all(|line| line.starts_with("note:")), "{notes}");
}

#[test]
fn doubts_and_clashes_are_refused_before_any_output() {
    let folder = meter();
    folder.write("two.csv", "when,heat,damp\n2024-01-01,1,70\n2024-01-02,2,80\n");
    folder.refuses("stream cla --data two.csv", "\"heat\", \"damp\" to take; pass --column");
    assert_eq!(column(&folder.text("stream cla --data two.csv --column DAMP"), 2), ["70", "80"]);
    folder.write("bad.csv", hours(0..400) + "2024-02-01 00:00:00,oops\n");
    folder.refuses("stream cla --data bad.csv", "line 401");
    folder.refuses("stream cla --json", "--json needs --out");
    folder.refuses("stream cla --data my.csv --out my.csv", "is not a table from htmgen");
    folder.refuses("stream cla --out same --save same", "two options name");
    folder.refuses("stream cla --report -", "need a file");
    folder.refuses("stream tiny", "cla family");
    folder.refuses("train tiny --range 0..1", "for a series");
}

#[test]
fn nab_scores_a_corpus_and_its_own_result_files_alike() {
    let folder = Folder::new();
    for name in ["nab/data/made", "nab/labels"] {
        std::fs::create_dir_all(folder.path(name)).unwrap();
    }
    folder.write("nab/data/made/saw.csv", format!("timestamp,value\n{}", hours(0..600)));
    let window = r#"[["2024-01-21 20:00:00.000000", "2024-01-22 20:00:00.000000"]]"#;
    folder.write("nab/labels/combined_windows.json", format!(r#"{{"made/saw.csv": {window}}}"#));
    let run = folder.json("nab nab --config cla-small --out results");
    assert!(
        run["standard"].as_f64().unwrap() > 80.0 && run["standard_without_range_rule"].is_f64()
    );
    assert_eq!(folder.json("nab nab --results results")["standard"], run["standard"]);
    assert_eq!(column(&folder.read("results/made/htmgen_saw.csv"), 4)[499..501], ["0", "1"]);

    folder.write("nab/labels/combined_windows.json", r#"{"../data/made/saw.csv": []}"#);
    folder.refuses("nab nab", "no file below data/");
    folder.refuses("nab results", "has no labels/combined_windows.json");
}

#[test]
fn a_config_and_a_model_are_drawn_with_users_text_kept_as_text() {
    let folder = Folder::new();
    folder.write("my.csv", format!("when,<script>\n{}", hours(0..600)));
    assert_eq!(folder.json("report cla-small --data my.csv --out run.html")["steps"], 600);
    let page = folder.read("run.html");
    for part in
        ["&lt;script&gt;", "Series, predictions and alarms", "Active columns", "Area by block"]
    {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<script") && !page.contains("NaN"));
    folder.text("train cla-small --data my.csv --out model");
    folder.text("report model --out run.html");
    let page = folder.read("run.html");
    assert!(
        page.contains("After 600 steps") && page.contains("10..90") && !page.contains("The run")
    );
}

#[test]
fn a_swarm_finds_configs_whose_error_stream_gives_again() {
    let folder = meter();
    let slow = "cla-small --set predictor.column_shift=14 --set predictor.cell_shift=14";
    let line = format!("explore {slow} --data my.csv --holdout 0.5 --trials 10 --max-memory 40KB");
    let search = folder.json(&format!("{line} --out found --report front.html"));
    let alone = folder.command(&format!("{line} --json")).env("RAYON_NUM_THREADS", "1").output();
    assert_eq!(stdout(&alone.unwrap(), 0), folder.read("found/search.json"));
    let errors = search["front"].as_array().unwrap().iter().map(|point| {
        assert!(point["memory_bits"].as_u64().unwrap() <= 40 * 8192);
        (point["error"].as_f64().unwrap(), point["name"].as_str().unwrap())
    });
    let (error, name) = errors.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let error_of = |config: &str| {
        let run = folder.json(&format!("stream {config} --data my.csv --out rows.csv"));
        run["errors"][0]["mean_absolute"].as_f64().unwrap()
    };
    assert_eq!(error_of(&format!("found/{name}.json")), error);
    assert!(error < error_of(slow));
    folder.text("report found --out again.html");
    assert_eq!(folder.read("again.html"), folder.read("front.html"));

    let few = "explore cla-small --limit 200 --try fields.0.buckets=16,32";
    let missed = stdout(&folder.command(&format!("{few} --max-error 0")).output().unwrap(), 1);
    assert!(missed.contains("2 configs") && missed.contains("at most 0 of error"), "{missed}");
    folder.refuses("explore cla-small --try fields.0.bukets=16", "bukets");
    folder.refuses("explore cla-small --try predictor.horizons=[2]", "all designs share");
    folder.refuses("explore cla-small --min-accuracy 90%", "--max-error");
}

#[test]
fn the_rtl_gives_the_models_rows_and_goes_on_from_its_state() {
    let folder = meter();
    let whole = folder.text("stream cla-small --data my.csv --limit 120 --save whole");
    let first = folder.text("stream cla-small --data my.csv --limit 60 --save half");
    let rest = "stream --resume half --data my.csv --skip 60 --limit 60 --save resumed";
    let result = folder.json(&format!("{rest} --engine sim --out rest.csv"));
    assert_eq!(first + folder.read("rest.csv").split_once('\n').unwrap().1, whole);
    assert_eq!(folder.bytes("resumed"), folder.bytes("whole"));
    assert!(result["cycles"].as_u64().unwrap() > 60 * 100);
}

#[test]
fn training_saves_what_streaming_does() {
    let folder = meter();
    folder.text("train cla-small --data my.csv --out trained");
    folder.text("stream cla-small --data my.csv --save streamed");
    assert!(folder.bytes("trained") == folder.bytes("streamed"));
}

#[test]
fn a_region_shows_its_codes_and_fills_a_gap_as_if_it_never_stopped() {
    let folder = Folder::new();
    let value = |step: usize| if step == 70 { "NaN".into() } else { (step % 7).to_string() };
    folder
        .write("saw.csv", (0..80).fold("value\n".to_owned(), |rows, at| rows + &value(at) + "\n"));
    folder.text("stream region --data saw.csv --out all.csv");
    let all = folder.read("all.csv");
    assert!(all.lines().next().unwrap().ends_with(",class,code_1,code_2,code_3,gated,note"));
    assert_eq!(column(&all, 8)[79].split(' ').count(), 64);
    assert_eq!(column(&all, 11)[69..72], ["0", "1", "0"]);

    folder.text("stream region --data saw.csv --limit 70 --save half --out first.csv");
    folder.text("stream --resume half --data saw.csv --skip 70 --out rest.csv");
    assert!(folder.read("rest.csv").lines().skip(1).eq(all.lines().skip(71)));
}
