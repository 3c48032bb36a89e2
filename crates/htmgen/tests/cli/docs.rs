//! The commands and messages that the docs show are the program's.

use std::path::Path;

use super::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn page(name: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

fn shell_blocks(page: &str) -> impl Iterator<Item = &str> {
    page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0)
}

/// Runs shell text with the program on the PATH, and stops at the first failure.
fn shell(folder: &Folder, script: &str) -> String {
    let program = Path::new(env!("CARGO_BIN_EXE_htmgen")).parent().unwrap();
    let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
    let mut bash = Command::new("bash");
    bash.args(["-exo", "pipefail", "-c", script]).env("PATH", path).current_dir(&folder.0);
    stdout(&bash.output().unwrap(), 0)
}

/// `train.csv` and `test.csv`: a flat, an upright and two slanting bars, in many places.
fn with_bars(side: i32) -> Folder {
    let row = |index: i32| {
        let (class, shift) = (index % 4, index / 4 % 5 - 2);
        let pixels = (0..side * side).map(|at| {
            let (x, y) = (at % side - side / 2, at / side - side / 2);
            let across = [y, x, x - y, x + y][class as usize] - shift;
            if across.abs() <= 1 { 255 - (at * 7 + index) % 60 } else { 0 }.to_string()
        });
        let label = ["flat", "upright", "falling", "rising"][class as usize];
        format!("{label},{}\n", pixels.collect::<Vec<_>>().join(","))
    };
    let folder = Folder::new();
    folder.write("train.csv", (0..200).map(row).collect::<String>());
    folder.write("test.csv", (200..240).map(row).collect::<String>());
    folder
}

#[test]
fn the_walkthrough_runs_to_a_synthesised_core() {
    let folder = with_bars(12);
    let printed = shell(&folder, &shell_blocks(&page("docs/walkthrough.md")).collect::<String>());
    assert!(printed.contains("critical path"), "{printed}");
    assert_eq!(column(&folder.read("predictions.csv"), 1).len(), 40);
}

#[test]
fn the_readmes_commands_run() {
    let (folder, readme) = (with_bars(16), page("README.md"));
    let script: String = shell_blocks(&readme).filter(|it| it.starts_with("htmgen")).collect();
    let rows: String = (0..100)
        .map(|at| format!("2024-05-{:02} {:02}:00,{}\n", 1 + at / 24, at % 24, at % 7))
        .collect();
    folder.write("series.csv", format!("time,load\n{rows}"));
    shell(&folder, &script);
    assert!(folder.path("out/mine").is_dir());
    assert_eq!(column(&folder.read("rows.csv"), 0).len(), 100);
}

/// Most name files that only their reader has, so `--help` ends each run once it is parsed.
#[test]
fn every_command_shown_has_options_that_exist() {
    let mut script = String::from("SLURM_ARRAY_TASK_ID=1\n");
    for entry in Path::new(ROOT).join("docs").read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "md") {
            let lines = shell_blocks(&page(path)).collect::<String>().replace("\\\n", " ");
            let commands = lines.split(['\n', '|']).map(str::trim);
            for command in commands.filter(|command| command.starts_with("htmgen ")) {
                script += command.split(['#', '>', '<', '&']).next().unwrap();
                script += " --help\n";
            }
        }
    }
    assert!(script.lines().count() > 30);
    shell(&Folder::new(), &script);
}

#[test]
fn every_message_in_the_troubleshooting_page_is_in_the_source() {
    let sources =
        shell(&Folder::new(), &format!("find '{ROOT}'/crates/*/src -name '*.rs' -exec cat {{}} +"));
    let sources = sources.replace("\\\n", "").split_whitespace().collect::<Vec<_>>().join(" ");
    let page = page("docs/troubleshooting.md");
    let rows = page.split_once("## No message").unwrap().0.lines();
    let messages: Vec<_> =
        rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert!(messages.len() > 10);
    for message in messages {
        assert!(sources.contains(message), "{message}");
    }
}
