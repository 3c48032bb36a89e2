//! Turns Verilog into a shared object.
//!
//! The compiler is called directly: Verilator's makefiles refuse paths with spaces, and would
//! compile its runtime again for every model.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread;

use crate::cache::{Cache, Entry, Kind};
use crate::error::At;
use crate::tools::{compiler, fingerprint, include_dir, run};
use crate::{Direction, Options, Result, Source, TraceFormat, ports, source};

/// The shared object in a model's cache entry.
pub(crate) const LIBRARY: &str = "model.so";
/// Verilator's header beside it, which lists the ports.
pub(crate) const HEADER: &str = "Vtop.h";

const PRELUDE: &str = include_str!("prelude.h");
const SHIM: &str = include_str!("shim.cpp");
/// The optimisation of code that runs only at power-up.
const COLD: &str = "-O0";
/// Less C++ than this is not worth a compiler process of its own.
const UNIT_BYTES: u64 = 1 << 20;

/// Runs `verilator --lint-only -Wall`; any warning is an [`Error::ToolFailed`](crate::Error).
pub fn lint(sources: &[Source], top: &str, options: &Options) -> Result<()> {
    let dir = tether::Scratch::new().at(&std::env::temp_dir())?;
    verilate(sources, top, options, dir.path(), &["--lint-only", "-Wall"])
}

fn verilate(
    sources: &[Source],
    top: &str,
    options: &Options,
    dir: &Path,
    flags: &[&str],
) -> Result<()> {
    let files = source::write_all(sources, dir)?;
    let mut verilator = Command::new(&options.verilator);
    run(verilator.current_dir(dir).args(flags).args(["--top-module", top]).args(files)).map(drop)
}

/// The cache entry of a model, built now if need be.
pub(crate) fn model(sources: &[Source], top: &str, options: &Options) -> Result<Entry> {
    let (cache, tools) = (Cache::new(options)?, fingerprint(options)?);
    let flags = [options.verilator_flags(), vec!["--Mdir", "../cpp"]].concat();
    let all_flags = flags.join(" ");
    let mut inputs = [&tools, &all_flags, PRELUDE, SHIM, top].map(str::as_bytes).to_vec();
    inputs.extend(sources.iter().flat_map(|source| [source.name.as_bytes(), &source.text]));
    cache.entry(Kind::Model, &inputs, |entry| {
        let (verilog, cpp) = (entry.join("verilog"), entry.join("cpp"));
        fs::create_dir(&verilog).at(&verilog)?;
        verilate(sources, top, options, &verilog, &flags)?;
        write_shim(&cpp)?;
        let classes = read(&cpp.join("Vtop_classes.mk"))?;
        let runtime = runtime(&cache, &tools, &listed(&classes, "VM_GLOBAL_"), options)?;
        let objects = compile_units(&cpp, &classes, &runtime.dir, options)?;

        let mut link = compiler(options, &cpp)?;
        link.args(["-shared", "-pthread", "-s", "-o"]).arg(entry.join(LIBRARY));
        link.args(objects).arg(runtime.dir.join("runtime.o"));
        if options.trace == Some(TraceFormat::Fst) {
            // Newer versions leave LZ4 to the system's library.
            let rules = read(&include_dir(options)?.join("verilated.mk"))?;
            link.arg("-lz").args(rules.contains("-llz4").then_some("-llz4"));
        }
        run(&mut link)?;
        fs::rename(cpp.join(HEADER), entry.join(HEADER)).at(entry)?;
        fs::remove_dir_all(&verilog).and_then(|()| fs::remove_dir_all(&cpp)).at(entry)
    })
}

fn write_shim(cpp: &Path) -> Result<()> {
    let mut lines = String::new();
    for port in ports::parse(&read(&cpp.join(HEADER))?)? {
        let is_input = port.direction != Direction::Output;
        lines += &format!("PORT({}, {}, {is_input})\n", port.member, port.bytes());
    }
    write(&cpp.join("ports.inc"), &lines)?;
    write(&cpp.join("shim.cpp"), SHIM)
}

/// Verilator's runtime as one object, and its headers precompiled.
fn runtime(cache: &Cache, tools: &str, files: &[&str], options: &Options) -> Result<Entry> {
    let unit = including(files);
    cache.entry(Kind::Runtime, &[tools, PRELUDE, &unit].map(str::as_bytes), |dir| {
        write(&dir.join("prelude.h"), PRELUDE)?;
        write(&dir.join("runtime.cpp"), &unit)?;
        // The compiler takes whichever file in this folder suits its optimisation level.
        fs::create_dir(dir.join("prelude.h.gch")).at(dir)?;
        for (name, level) in [("hot", None), ("cold", Some(COLD))] {
            let output = format!("prelude.h.gch/{name}");
            run(compiler(options, dir)?.args(level).args([
                "-xc++-header",
                "prelude.h",
                "-o",
                &output,
            ]))?;
        }
        run(compiler(options, dir)?.args(["-include", "prelude.h", "-c", "runtime.cpp"])).map(drop)
    })
}

/// Compiles the model's C++ on as many cores as its size repays, and names the objects.
fn compile_units(
    cpp: &Path,
    classes: &str,
    runtime: &Path,
    options: &Options,
) -> Result<Vec<String>> {
    let files = |speed| {
        ["CLASSES", "SUPPORT"].map(|kind| listed(classes, &format!("VM_{kind}_{speed}"))).concat()
    };
    let (mut hot, cold) = (files("FAST"), files("SLOW"));
    hot.push("shim");
    let mut units = vec![(cold, Some(COLD))];
    units.extend(spread(cpp, hot).into_iter().map(|files| (files, None)));

    let compile = |number: usize, files: &[&str], level: Option<&str>| {
        let unit = format!("unit{number}.cpp");
        write(&cpp.join(&unit), &including(files))?;
        let mut command = compiler(options, cpp)?;
        run(command
            .args(level)
            .arg("-include")
            .arg(runtime.join("prelude.h"))
            .args(["-c", &unit]))?;
        Ok(format!("unit{number}.o"))
    };
    thread::scope(|scope| {
        let jobs: Vec<_> = (units.iter().enumerate())
            .map(|(number, (files, level))| scope.spawn(move || compile(number, files, *level)))
            .collect();
        jobs.into_iter().map(|job| job.join().expect("compiling does not panic")).collect()
    })
}

/// Splits the files into groups of about the same size.
fn spread<'a>(cpp: &Path, files: Vec<&'a str>) -> Vec<Vec<&'a str>> {
    let size = |file| fs::metadata(cpp.join(format!("{file}.cpp"))).map_or(0, |data| data.len());
    let total: u64 = files.iter().copied().map(size).sum();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut groups = vec![(0, Vec::new()); cores.min(1 + (total / UNIT_BYTES) as usize)];
    for file in files {
        if let Some((bytes, group)) = groups.iter_mut().min_by_key(|(bytes, _)| *bytes) {
            *bytes += size(file);
            group.push(file);
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// The words that a makefile adds to the variables whose names start with `prefix`.
fn listed<'a>(makefile: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut words = Vec::new();
    let mut continued = false;
    for line in makefile.lines() {
        let list = match line.split_once("+=") {
            Some((variable, list)) if variable.starts_with(prefix) => list,
            _ if continued => line,
            _ => continue,
        };
        continued = list.ends_with('\\');
        words.extend(list.trim_end_matches('\\').split_whitespace());
    }
    words
}

fn including(files: &[&str]) -> String {
    files.iter().map(|file| format!("#include \"{file}.cpp\"\n")).collect()
}

pub(crate) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).at(path)
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).at(path)
}
