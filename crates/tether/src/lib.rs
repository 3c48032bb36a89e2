//! Runs external tools so that none of their processes outlives the run.
//!
//! A tool gets a process group of its own, led by a shell that waits on a pipe from this process
//! and ends the group when the pipe closes. That happens when the tool is done, and also when this
//! process dies, even by a signal that no handler could catch.
//!
//! ```
//! let output = tether::output(std::process::Command::new("echo").arg("hello"))?;
//! assert_eq!(output.stdout, b"hello\n");
//! # std::io::Result::Ok(())
//! ```

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Output, Stdio};

/// Like [`Command::status`], with no standard input.
pub fn status(command: &mut Command) -> io::Result<ExitStatus> {
    let mut leader = Command::new("/bin/sh")
        .args(["-c", "read -r line; kill -s KILL 0"])
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let status = command.process_group(leader.id().cast_signed()).stdin(Stdio::null()).status();
    // Waiting closes the pipe.
    leader.wait()?;
    status
}

/// Like [`Command::output`], with no standard input.
pub fn output(command: &mut Command) -> io::Result<Output> {
    // Not pipes, which the children of a killed tool would hold open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let status = status(command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?))?;
    Ok(Output { status, stdout: content(stdout)?, stderr: content(stderr)? })
}

fn content(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(bytes)
}
