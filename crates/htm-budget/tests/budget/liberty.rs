use std::io::Write;

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use htm_budget::liberty::{Library, read_macros};

const OSU018: &str = "/usr/share/qflow/tech/osu018/osu018_stdcells.lib";

/// In picoseconds and femtofarads, with a bus range and a missing semicolon.
const SRAM: &str = r#"library (srams) {
  time_unit : "1ps"; capacitive_load_unit (1, ff); leakage_power_unit : "1uW";
  type (four) { bit_width : 4; } /* a { comment */
  cell ("ram_64x32") {
    memory () { address_width : 6; word_width : 32; }
    area : 1234.5
    cell_leakage_power : 2;
    pin (clk0) { direction : input;
      internal_power () { when : "!csb0 & web0"; rise_power (s) { values ("3000"); } }
      internal_power () { when : "!csb0 & !web0"; rise_power (s) { values ("5000"); } }
      internal_power () { when : "csb0"; rise_power (s) { values ("250"); } }
    }
    pin (csb0) { direction : input; }
    pin (web0) { direction : input; }
    pin (trim) { direction : input; }
    bus (wmask0) { direction : input; bus_type : four; }
    bus (addr0) { direction : input; }
    bus (din0) { direction : input; memory_write () { address : addr0; clocked_on : clk0; } }
    bus (dout0) { direction : output; memory_read () { address : addr0; }
      pin (dout0[31:0]) { timing () { cell_rise (t) { values ("100, 200", \
                                                              "300, 400"); } } }
    }
  }
}"#;

#[test]
fn reads_a_real_cell_library() -> Result<()> {
    let library = Library::read(OSU018.as_ref())?;
    assert_eq!((library.cells.len(), library.volts), (32, Some(1.8)));
    assert_eq!(library.cell("NAND2X1").unwrap().area_um2, 24.0);
    assert_eq!(library.flip_flop()?.area_um2, 96.0);
    Ok(())
}

#[test]
fn reads_a_macro_in_its_own_units() -> Result<()> {
    let sram = &Library::parse(SRAM)?.macros[0];
    assert_eq!((sram.words, sram.bits, sram.mask_bits, sram.area_um2), (64, 32, 4, 1234.5));
    let figures = [sram.access_ns, sram.read_pj, sram.write_pj, sram.idle_pj, sram.leakage_nw];
    for (figure, expected) in figures.into_iter().zip([0.4, 3.0, 5.0, 0.25, 2000.0]) {
        assert!((figure - expected).abs() < 1e-9, "{figures:?}");
    }
    assert!(sram.pins.write.active_low && sram.pins.read.is_none());
    assert_eq!(sram.pins.other_inputs, [("trim".to_owned(), 1)]);
    Ok(())
}

#[test]
fn gzip_a_bom_and_crlf_change_nothing() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(format!("\u{feff}{}", SRAM.replace('\n', "\r\n")).as_bytes())?;
    std::fs::write(folder.path().join("RAM.LIB.GZ"), packed.finish()?)?;
    assert_eq!(read_macros(&[folder.path().into()])?[0].1, Library::parse(SRAM)?.macros[0]);
    Ok(())
}

#[test]
fn a_damaged_file_is_an_error() {
    for length in 0..SRAM.len() {
        assert!(Library::parse(&SRAM[..length]).is_err(), "{length}");
    }
    let error = |text: &str| format!("{:#}", Library::parse(text).unwrap_err());
    assert!(error("\nmodule top;").contains("line 2"));
    assert!(error(&"a () {".repeat(100_000)).contains("nest"));
    assert!(error(&SRAM.replace("web0", "other")).contains("write enable"));
}
