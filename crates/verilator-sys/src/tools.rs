//! Runs Verilator and the C++ compiler.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use crate::{Error, Options, Result};

const LINES_SHOWN: usize = 30;

/// Runs a tool and gives what it printed on standard output.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let tool = command.get_program().to_string_lossy().into_owned();
    let output = match tether::output(command) {
        Ok(output) => output,
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            return Err(Error::MissingTool { tool });
        }
        Err(cause) => return Err(Error::Io { path: tool.into(), cause }),
    };
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let printed = String::from_utf8_lossy(&output.stderr);
    let mut lines: Vec<String> = printed.lines().take(LINES_SHOWN).map(str::to_owned).collect();
    lines.push(format!("({})", output.status));
    Err(Error::ToolFailed { tool, messages: lines.join("\n") })
}

/// Like [`run`], for an answer that does not change while this process lives.
fn ask(command: &mut Command) -> Result<String> {
    static ANSWERS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    let question = format!("{command:?}");
    if !answers.contains_key(&question) {
        answers.insert(question.clone(), run(command)?.trim().to_owned());
    }
    Ok(answers[&question].clone())
}

/// What Verilator and the C++ compiler say their versions are.
pub fn tool_versions(options: &Options) -> [Result<String>; 2] {
    [&options.verilator, &options.compiler].map(|tool| {
        let answer = ask(Command::new(tool).arg("--version"))?;
        Ok(answer.lines().next().unwrap_or_default().to_owned())
    })
}

/// Text that changes whenever the same sources could give another binary.
pub(crate) fn fingerprint(options: &Options) -> Result<String> {
    let version = ask(Command::new(&options.verilator).arg("--version"))?;
    let major = version.split([' ', '.']).nth(1).and_then(|major| major.parse::<u32>().ok());
    if major.is_some_and(|major| major < 5) {
        return Err(Error::Unsupported(format!(
            "found {version}, but Verilator 5 is needed. Put a newer one first on the PATH"
        )));
    }
    // The predefined macros name the compiler's version and each CPU feature it will use.
    let flags = options.compiler_flags();
    let macros =
        ask(Command::new(&options.compiler).args(&flags).args(["-dM", "-E", "-xc++", "-"]))?;
    let mut macros: Vec<&str> = macros.lines().collect();
    macros.sort_unstable();
    Ok(format!("{version} {flags:?} {macros:?}"))
}

/// The folder of Verilator's headers and runtime.
pub(crate) fn include_dir(options: &Options) -> Result<PathBuf> {
    let root = ask(Command::new(&options.verilator).args(["--getenv", "VERILATOR_ROOT"]))?;
    Ok(PathBuf::from(root).join("include"))
}

/// The C++ compiler, set up for Verilator's headers and working in `dir`.
pub(crate) fn compiler(options: &Options, dir: &Path) -> Result<Command> {
    let include = include_dir(options)?;
    let mut command = Command::new(&options.compiler);
    command.current_dir(dir).args(options.compiler_flags());
    command.arg("-I").arg(&include).arg("-I").arg(include.join("vltstd"));
    Ok(command)
}
