//! What a new installation offers: `doctor` and `completions`.

use std::process::Command;

use super::*;

#[test]
fn doctor_tries_the_tools_and_says_how_to_get_missing_ones() {
    let folder = Folder::new();
    let found = folder.text("doctor");
    assert!(found.contains("ok       verilator      Verilator 5."), "{found}");
    assert!(found.contains("ok       trial build"), "{found}");

    let bare = folder.command("doctor").env("PATH", folder.path("")).output().unwrap();
    let advice = stdout(&bare, 1);
    assert!(advice.contains("apt install verilator") && advice.contains("apt install yosys"));

    folder.write("file", "");
    let no_cache = folder.command("doctor").env("HTMGEN_CACHE", "file").output().unwrap();
    assert!(stdout(&no_cache, 1).contains("missing  trial build"));
}

#[test]
fn bash_completes_commands_and_options() {
    let folder = Folder::new();
    folder.write("completions", folder.text("completions bash"));
    let ask = "source completions; COMP_WORDS=(htmgen train --hol); COMP_CWORD=2; \
               _htmgen htmgen --hol train; echo ${COMPREPLY[*]}";
    let answer = Command::new("bash").args(["-c", ask]).current_dir(&folder.0).output().unwrap();
    assert_eq!(stdout(&answer, 0), "--holdout\n");
}
