//! The program, run as a user runs it.

mod budget;
mod cla_hardware;
mod data;
mod docs;
mod errors;
mod explore;
mod generate;
mod install;
mod interrupted;
mod labelled;
mod models;
mod regress;
mod rtl;
mod stream;
mod synth;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Makes `tiny` take 4x4 images of three classes, so that files are short and builds are quick.
const SMALL: &str = "tiny --set image.width=4 --set image.height=4 --set classes=3 \
    --set levels.0.filter=none --set levels.0.window.size=2 --set levels.0.window.stride=2 \
    --set levels.0.window.pad=0 --set levels.0.columns.capacity=8 \
    --set levels.0.columns.threshold=4 --set levels.0.groups.count=8 \
    --set levels.0.groups.max_size=1 --set top.capacity=16 --set top.translate=false";

/// A working folder, whose name has a space.
struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(TempDir::with_prefix("htmgen test").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_htmgen"));
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    /// What a command prints, which must succeed.
    #[track_caller]
    fn text(&self, line: &str) -> String {
        stdout(&self.command(line).output().unwrap(), 0)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, reason: &str) {
        assert_refused(&self.command(line).output().unwrap(), reason);
    }
}

#[track_caller]
fn stdout(output: &Output, code: i32) -> String {
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
    assert_eq!(output.status.code(), Some(code), "{stdout}{stderr}");
    stdout.into_owned()
}

#[track_caller]
fn assert_refused(output: &Output, reason: &str) {
    assert_eq!(stdout(output, 2), "");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains(reason), "{reason:?} is not in: {message}");
}

/// A CSV file for [`SMALL`], sorted by class: ten images of each, lit in a corner of its own.
/// An empty label leaves the column out.
fn corners(labels: [&str; 3], [dark, lit]: [i32; 2]) -> String {
    let row = |(label, corner): (&str, usize)| {
        let pixels = (0..16).map(|at| if at / 8 * 2 + at % 4 / 2 == corner { lit } else { dark });
        let label = (!label.is_empty()).then(|| label.to_owned());
        label.into_iter().chain(pixels.map(|p| p.to_string())).collect::<Vec<_>>().join(",") + "\n"
    };
    let pixels = (0..16).map(|at| format!("pixel{at}")).collect::<Vec<_>>().join(",");
    let header = if labels[0].is_empty() { pixels } else { format!("label,{pixels}") };
    let rows = labels.into_iter().zip(0..).map(|class| row(class).repeat(10));
    header + "\n" + &rows.collect::<String>()
}

/// One column of a predictions file.
fn column(csv: &str, index: usize) -> Vec<&str> {
    csv.lines().skip(1).map(|line| line.split(',').nth(index).unwrap()).collect()
}
