//! Bad input, missing tools and other people's files.

use crate::{Folder, SMALL, assert_refused, corners, stdout};

#[test]
fn a_bad_config_is_refused_with_its_key() {
    let folder = Folder::new();
    folder.refuses("estimate tinny", "tiny");
    folder.refuses("estimate tiny --set top.epoch=3", "top.epoch");
    folder.refuses("train tiny --set classes=1", "2 to 256");
}

#[test]
fn bad_data_is_refused_with_its_file() {
    let folder = Folder::new();
    let whole = corners(["a", "b", "c"], [0, 255]);
    folder.write("whole.csv", &whole);
    folder.write("cut.csv", &whole[..whole.len() - 9]);
    folder.refuses("train tiny --data whole.csv", "16x16");
    folder.refuses(&format!("train {SMALL} --data cut.csv"), "cut.csv");
    folder.refuses("train tiny --data absent.csv", "absent.csv");
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    let folder = Folder::new();
    folder.refuses("train tiny --limit 0", "--limit");
    folder.refuses("train tiny --waveform run.vcd", "--engine");
    folder.refuses("train tiny --holdout 0.2 --test a.csv", "--holdout");
    folder.refuses("train tiny --pixel-range 0..1", "--data");
}

#[test]
fn a_damaged_model_is_refused() {
    let folder = Folder::new();
    folder.text("train tiny --limit 10 --out model");
    let mut bytes = folder.bytes("model");
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    folder.write("model", bytes);
    folder.refuses("classify model", "damaged");
    folder.refuses("generate tiny --out rtl --model model", "damaged");
}

#[test]
fn a_missing_verilator_says_how_to_get_it() {
    let folder = Folder::new();
    for line in ["cosim tiny", "regress --count 1", "train tiny --engine verilator"] {
        let mut command = folder.command(line);
        command.env("PATH", folder.path("")).env("HTMGEN_CACHE", folder.path("cache"));
        assert_refused(&command.output().unwrap(), "apt install verilator");
    }
}

#[test]
fn outputs_are_checked_before_the_run_and_spare_other_files() {
    let folder = Folder::new();
    folder.text("train tiny --limit 10 --out model");
    folder.write("notes", "mine");
    for line in [
        "train tiny --out",
        "train tiny --engine verilator --waveform",
        "classify model --out",
        "cosim tiny --waveform",
        "regress --junit",
    ] {
        // Without tools on its path, a run that got as far as a build would fail for another reason.
        let run =
            |path| folder.command(&format!("{line} {path}")).env("PATH", "").output().unwrap();
        assert_refused(&run("notes"), "it exists");
        assert_refused(&run("absent/file"), "absent");
        assert_refused(&run("absent/"), "names a folder");
    }
    assert_eq!(folder.read("notes"), "mine");
    folder.refuses("train tiny --engine sim --out same --waveform ./same", "two outputs");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::new().command("presets").stdout(writer).output().unwrap();
    stdout(&output, 0);
    assert!(output.stderr.is_empty());
}
