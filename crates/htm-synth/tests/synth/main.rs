//! The flows, run with the real tools on small designs and Debian's osu018 library.

mod asic;
mod binding;
mod calibrate;
mod fpga;
mod memory_bits;
mod sram;

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use netlist::{Builder, Design, MemoryRole, MemoryShape, Ty, WritePort};
use tempfile::TempDir;

const OSU018: &str = "/usr/share/qflow/tech/osu018/osu018_stdcells.lib";

/// Its name has what a shell or Tcl would trip over.
fn folder() -> Result<TempDir> {
    Ok(TempDir::with_prefix("synth $test [1] ")?)
}

/// What a program prints, which must succeed.
fn run(folder: &Path, program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).current_dir(folder).output()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{program} failed: {text}");
    Ok(text)
}

/// One memory, with its ports on the design's.
#[derive(Clone, Copy, Debug)]
struct Ram {
    depth: usize,
    banks: usize,
    row_bits: usize,
    shares_data: bool,
    is_register_file: bool,
}

impl Ram {
    fn new(depth: usize, banks: usize, row_bits: usize) -> Ram {
        Ram { depth, banks, row_bits, shares_data: false, is_register_file: false }
    }

    fn design(self, prefix: &str) -> Result<Design> {
        let (Ram { depth, banks, .. }, m) = (self, Builder::new("store", "One memory."));
        let row = Ty::BIT.lanes(self.row_bits);
        let data = if self.shares_data { row } else { row.lanes(row.lanes * banks) };
        let port = WritePort {
            enable: m.input("write", Ty::BIT.lanes(banks)),
            address: m.input("address", Ty::index(depth)),
            data: m.input("data", data),
        };
        let shape =
            MemoryShape { name: "table", doc: "Bits.", role: MemoryRole::State, depth, banks, row };
        let word = match self.is_register_file {
            true => m.register_file(shape, port, m.input("read", Ty::index(depth))),
            false => m.ram(shape, port, m.input("read", Ty::BIT)),
        };
        m.output("word", word);
        Design::new(prefix, m.finish()?)
    }
}
