//! Bound memories behave as the generated wrappers do.

use std::fs;
use std::path::Path;

use anyhow::Result;
use htm_blocks::{Variant, core_design};
use htm_config::Config;
use htm_cosim::{BuildOptions, Core, EngineKind, RunOptions};
use htm_data::Sdigit;
use htm_synth::{Library, write_bound_verilog};
use netlist::index_bits;

use crate::sram::{self, Pins};
use crate::{OSU018, Ram, folder, run};

/// Its output is unknown after any cycle that is not a read.
const OPEN_RAM_MODEL: &str = "
module sram_16x16 (input clk0, csb0, web0, input [1:0] wmask0, input [3:0] addr0,
                   input [15:0] din0, output reg [15:0] dout0);
  reg [15:0] words [0:15];
  always @(posedge clk0) begin
    dout0 <= !csb0 && web0 ? words[addr0] : 16'bx;
    if (!csb0 && !web0 && wmask0[0]) words[addr0][7:0] <= din0[7:0];
    if (!csb0 && !web0 && wmask0[1]) words[addr0][15:8] <= din0[15:8];
  end
endmodule";

fn library(folder: &Path, macros: &[(Pins, usize, usize)]) -> Result<Library> {
    let files =
        macros.iter().map(|&(pins, address, bits)| sram::write(folder, pins, address, bits));
    Library::open(OSU018.as_ref(), &files.collect::<Result<Vec<_>>>()?)
}

fn verilog_in(folder: &Path) -> Result<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|path| path.is_file()).map(|path| Ok(fs::read_to_string(path)?)).collect()
}

/// Fills both memories, drives them at random in Icarus, and gives the bound Verilog.
fn assert_same_behaviour(ram: Ram, macros: &[(Pins, usize, usize)]) -> Result<String> {
    let folder = folder()?;
    let folder = folder.path();
    write_bound_verilog(&ram.design("bound")?, &library(folder, macros)?, folder)?;
    let bound = verilog_in(&folder.join("rtl"))?;
    let models = match macros {
        [(Pins::OpenRam, ..)] => OPEN_RAM_MODEL.to_owned(),
        _ => verilog_in(&folder.join("rtl/macros"))?,
    };
    let plain = netlist_verilog::emit(&ram.design("plain")?)?;
    let plain: String = plain.into_iter().map(|file| file.text).collect();

    let (Ram { depth, banks, .. }, word) = (ram, ram.banks * ram.row_bits);
    let (address, data) = (index_bits(depth), if ram.shares_data { ram.row_bits } else { word });
    let (read, reads) = if ram.is_register_file { (address, depth) } else { (1, 2) };
    let pins = ".aclk(clock), .write_i(write), .address_i(address), .data_i(data), .read_i(read)";
    let bench = format!(
        "module bench;
           reg clock = 0; reg [{banks}-1:0] write; reg [{address}-1:0] address;
           reg [{data}-1:0] data; reg [{read}-1:0] read; wire [{word}-1:0] a, b;
           integer cycle, known = 0, wrong = 0;
           plain_store plain ({pins}, .word_o(a));
           bound_store bound ({pins}, .word_o(b));
           initial begin
             for (cycle = 0; cycle < {depth} + 1500; cycle = cycle + 1) begin
               address = cycle < {depth} ? cycle : $unsigned($random) % {depth};
               write = cycle < {depth} ? -1 : $random & 1 ? $random & $random : 0;
               read = $unsigned($random) % {reads};
               data = {{$random, $random, $random, $random}};
               #1 if (^a !== 1'bx) begin known = known + 1; wrong = wrong + (a !== b); end
               #1 clock = 1;
               #1 clock = 0;
             end
             $display(\"wrong %0d, enough %0d\", wrong, known > 1400);
           end
         endmodule"
    );
    fs::write(folder.join("all.v"), [bench, bound.clone(), models, plain].join("\n"))?;
    run(folder, "iverilog", &["-o", "bench", "all.v"])?;
    assert_eq!(run(folder, "vvp", &["bench"])?.trim(), "wrong 0, enough 1", "{ram:?}");
    Ok(bound)
}

fn awkward_shapes() -> [Ram; 5] {
    let shared = Ram { shares_data: true, ..Ram::new(83, 5, 7) };
    [Ram::new(9, 1, 40), Ram::new(64, 1, 16), Ram::new(209, 3, 11), Ram::new(16, 4, 24), shared]
}

#[test]
fn macros_side_by_side_and_stacked_hold_any_shape() -> Result<()> {
    let masked = [6, 4, 2].map(|address_bits| (Pins::IhpMasked, address_bits, 16));
    for macros in [&masked[..], &[(Pins::IhpPlain, 5, 8)], &[(Pins::OpenRam, 4, 16)]] {
        for ram in awkward_shapes() {
            assert!(assert_same_behaviour(ram, macros)?.contains("sram_bit0_word0"));
        }
    }
    Ok(())
}

#[test]
fn tiles_of_flip_flops_hold_any_shape() -> Result<()> {
    let shared = Ram { shares_data: true, ..Ram::new(2, 30, 40) };
    for ram in [Ram::new(129, 1, 70), Ram::new(200, 3, 5), Ram::new(48, 2, 50), shared] {
        for is_register_file in [false, true] {
            assert!(
                assert_same_behaviour(Ram { is_register_file, ..ram }, &[])?.contains("_tile_")
            );
        }
    }
    Ok(())
}

#[test]
fn the_macro_bound_core_learns_and_classifies_as_the_model_does() -> Result<()> {
    let (folder, config) = (folder()?, Config::preset("tiny")?);
    let library = library(folder.path(), &[(Pins::IhpMasked, 7, 16), (Pins::IhpMasked, 4, 64)])?;
    write_bound_verilog(&core_design(&config, Variant::Learning)?, &library, folder.path())?;
    let rtl = folder.path().join("rtl");
    assert_eq!(fs::read_dir(rtl.join("macros"))?.count(), 2);

    let core =
        Core::build(&config, &BuildOptions { rtl: Some(rtl), ..EngineKind::LockStep.into() })?;
    let zeta = config.zeta()?;
    let digits = Sdigit::new(zeta.image.width, zeta.image.height, zeta.classes);
    let (training, test) = (digits.train(12, 1)?, digits.test(6, 1)?);
    let (images, test): (Vec<_>, Vec<_>) = (training.images().collect(), test.images().collect());
    let options = RunOptions { pauses: true, ..RunOptions::default() };
    let report =
        htm_cosim::zeta::cosim(&core, &options, (&images, training.labels()?), &test, |_| {})?;
    assert_eq!(report.mismatch, None);
    assert!(report.results >= 6 && report.state_values > 0);
    Ok(())
}
