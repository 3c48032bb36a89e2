//! External tools and scratch folders that do not outlive the run.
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

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};

/// Like [`Command::status`], with no standard input.
pub fn status(command: &mut Command) -> io::Result<ExitStatus> {
    let mut leader = at_the_end("kill -s KILL 0", &[])?;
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

/// A folder that is removed when this is dropped, or when the process dies.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    remover: Child,
}

impl Scratch {
    /// Makes a hidden folder in `parent`.
    pub fn new_in(parent: &Path) -> io::Result<Scratch> {
        let folder = tempfile::TempDir::with_prefix_in(".htmgen-", path::absolute(parent)?)?;
        let remover = at_the_end("rm -rf -- \"$1\"", &[folder.path().as_os_str()])?;
        Ok(Scratch { path: folder.keep(), remover })
    }

    /// Makes a folder in the system's temporary folder.
    pub fn new() -> io::Result<Scratch> {
        Scratch::new_in(&std::env::temp_dir())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.remover.wait();
    }
}

/// A shell in a process group of its own, which runs `script` when its standard input closes.
fn at_the_end(script: &str, arguments: &[&OsStr]) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", &format!("read -r line; {script}"), "sh"])
        .args(arguments)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}
