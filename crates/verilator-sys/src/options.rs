//! How a model is built.

use std::env;
use std::path::PathBuf;

/// The trade between build time and simulation speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    /// The shortest build, for small designs and short runs.
    #[default]
    Quick,
    /// The fastest simulation, compiled for this machine's CPU.
    Fast,
}

/// A waveform format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TraceFormat {
    /// Value change dump: plain text.
    Vcd,
    /// GTKWave's compressed format.
    Fst,
}

/// Settings of [`Model::build`](crate::Model::build).
#[derive(Clone, Debug)]
pub struct Options {
    /// Build time against simulation speed.
    pub profile: Profile,
    /// Lets instances write waveforms, at some cost in build time and speed.
    pub trace: Option<TraceFormat>,
    /// Where builds are kept: `$HTMGEN_CACHE`, or `htmgen` in the user's cache folder.
    pub cache_dir: PathBuf,
    /// Past this many bytes, the builds that were used longest ago are deleted.
    pub cache_limit: u64,
    /// The Verilator program.
    pub verilator: PathBuf,
    /// The C++ compiler: `$CXX`, or `g++`.
    pub compiler: PathBuf,
}

impl Default for Options {
    fn default() -> Options {
        let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let user_cache = || dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("htmgen");
        Options {
            profile: Profile::default(),
            trace: None,
            cache_dir: variable("HTMGEN_CACHE").unwrap_or_else(user_cache),
            cache_limit: 2 << 30,
            verilator: "verilator".into(),
            compiler: variable("CXX").unwrap_or_else(|| "g++".into()),
        }
    }
}

impl From<Profile> for Options {
    fn from(profile: Profile) -> Options {
        Options { profile, ..Options::default() }
    }
}

impl Options {
    pub(crate) fn verilator_flags(&self) -> Vec<&'static str> {
        let mut flags = vec!["--cc", "--prefix", "Vtop", "--no-timing", "--x-initial", "unique"];
        flags.extend(["-Wno-fatal", "-Wno-lint", "-Wno-style"]);
        // Otherwise a stale copy of a module would be run in place of the edited one.
        flags.push("-Werror-MODDUP");
        // This pass gives wrong results on gate-level netlists (Verilator's bugs 3824, 4059, 5186).
        flags.push("-fno-const-bit-op-tree");
        // Compile time grows faster than a function's length.
        flags.extend(["--output-split", "20000", "--output-split-cfuncs", "2000"]);
        flags.extend(match self.profile {
            Profile::Quick => &["--x-assign", "unique", "-fno-dfg"][..],
            Profile::Fast => &["-O3", "--x-assign", "fast", "--noassert", "-fno-dfg"],
        });
        flags.extend(self.trace.map(|format| match format {
            TraceFormat::Vcd => "--trace",
            TraceFormat::Fst => "--trace-fst",
        }));
        flags
    }

    pub(crate) fn compiler_flags(&self) -> Vec<&'static str> {
        // Hidden symbols keep the statics of two loaded models apart.
        let mut flags = vec!["-std=gnu++17", "-fPIC", "-fvisibility=hidden", "-w", "-pipe"];
        flags.extend(match self.profile {
            // This compiles almost as quickly as -O0, and runs ten times as fast.
            Profile::Quick => &["-Og"][..],
            Profile::Fast => &["-O3", "-march=native", "-fno-stack-protector"],
        });
        flags.extend(match self.trace {
            None => ["-DVM_TRACE=0", "-DVM_TRACE_VCD=0", "-DVM_TRACE_FST=0"],
            Some(TraceFormat::Vcd) => ["-DVM_TRACE=1", "-DVM_TRACE_VCD=1", "-DVM_TRACE_FST=0"],
            Some(TraceFormat::Fst) => ["-DVM_TRACE=1", "-DVM_TRACE_VCD=0", "-DVM_TRACE_FST=1"],
        });
        flags
    }
}
