//! A signal, a dead tool or a full disk leaves earlier outputs whole, and no process behind.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use super::*;

/// Waits for something that a working program does at once.
#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    assert!((0..3000).any(|_| condition() || (sleep(Duration::from_millis(20)), false).1));
}

fn signal(name: &str, process: &str) {
    let kill = format!("kill -s {name} {process}");
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn is_running(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn names(folder: &Path) -> Vec<PathBuf> {
    let mut names: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    names.sort();
    names
}

#[test]
fn no_tool_outlives_htmgen_or_its_own_parent() {
    let runs = [("verilator", "cosim tiny"), ("yosys", "synth tiny --fpga ecp5-25k --out synth")];
    for (tool, line) in runs {
        for (victim, name) in [("htmgen", "TERM"), ("htmgen", "KILL"), ("tool", "KILL")] {
            let folder = Folder::new();
            let stuck = "#!/bin/sh\nsleep 600 &\necho $$ $! >\"$IDS\"\nwait\n";
            folder.write(tool, stuck);
            fs::set_permissions(folder.path(tool), fs::Permissions::from_mode(0o755)).unwrap();
            folder.write("ids", "");
            let path = format!("{}:/usr/bin:/bin", folder.0.path().display());
            let mut command = folder.command(line);
            command.env("PATH", path).env("IDS", folder.path("ids")).stderr(Stdio::null());
            let mut htmgen = command.spawn().unwrap();
            eventually(|| folder.read("ids").ends_with('\n'));

            let (ids, own) = (folder.read("ids"), htmgen.id().to_string());
            let (parent, child) = ids.trim().split_once(' ').unwrap();
            assert!(is_running(child));
            signal(name, if victim == "htmgen" { &own } else { parent });
            assert_eq!(htmgen.wait().unwrap().code(), (victim == "tool").then_some(2));
            eventually(|| !is_running(parent) && !is_running(child));
        }
    }
}

#[test]
fn a_failed_write_leaves_the_earlier_output_whole() {
    let folder = Folder::new();
    for (line, output) in [
        ("train tiny --out model", "model"),
        ("classify model --out classes.csv", "classes.csv"),
        ("report model --out page.html", "page.html"),
        ("generate tiny --out core", "core/tiny.md"),
    ] {
        folder.text(line);
        let (content, beside) = (folder.bytes(output), folder.path(output).with_file_name(""));
        let before = names(&beside);
        // A limit on file size fails a write part-way, as a full disk does.
        let change = if line.contains("tiny") { "--set classes=11" } else { "--seed 2" };
        let limited = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {line} {change}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_htmgen")]).current_dir(&folder.0);
        assert_refused(&shell.output().unwrap(), "File too large");
        assert!(folder.bytes(output) == content, "{line}");
        assert_eq!(names(&beside), before, "{line}");
    }
}

#[test]
fn an_interrupted_run_leaves_no_part_of_its_waveform() {
    let folder = Folder::new();
    let line = "train usps-small --engine sim --waveform run.vcd --out model";
    let mut htmgen = folder.command(line).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| names(folder.0.path()).iter().any(|name| name.join("run.vcd").exists()));
    signal("TERM", &htmgen.id().to_string());
    assert_eq!(htmgen.wait().unwrap().code(), None);
    eventually(|| names(folder.0.path()).is_empty());
}
