//! Mapping, buffering and timing.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::write::GzEncoder;
use htm_synth::{AsicOptions, AsicReport, Library, MAX_FANOUT, map_design, synthesise_asic};
use netlist::{Builder, Design, Ty};

use crate::sram::{self, Pins};
use crate::{OSU018, Ram, folder, run};

/// One register steers `rows` copies of a module. Its ports also have what flattening must take
/// care of: a constant, a signal passed straight through, and one signal twice.
fn array(rows: usize) -> Result<Design> {
    let m = Builder::new("row", "Adds or loads.");
    let (add, value) = (m.input("add", Ty::BIT), m.input("value", Ty::unsigned(3)));
    let total = m.register("total", Ty::unsigned(3));
    total.set(add.mux(total + value, value));
    m.output("total", total);
    m.output("echo", value);
    let row = m.finish()?;

    let m = Builder::new("array", "Rows of adders.");
    let add = m.input("add", Ty::BIT).staged("adding");
    let values = m.input("values", Ty::unsigned(3).lanes(rows));
    let placed = m.instances("rows", row, rows).connect("add", add).connect("value", values);
    m.output("totals", placed.output("total"));
    m.output("again", placed.output("total"));
    m.output("echoes", placed.output("echo"));
    m.output("one", m.bit(true));
    Design::new("demo", m.finish()?)
}

fn osu018() -> Result<Library> {
    Library::open(OSU018.as_ref(), &[])
}

fn synthesise(design: &Design, library: &Library, folder: &Path) -> Result<AsicReport> {
    synthesise_asic(design, AsicOptions { library, slow: None, clock_mhz: 100.0 }, folder, &|_| {})
}

/// osu018 with its text changed.
fn edited(folder: &Path, edit: impl Fn(String) -> String) -> Result<Library> {
    let path = folder.join("edited cells.lib.gz");
    let mut file = GzEncoder::new(File::create(&path)?, flate2::Compression::fast());
    file.write_all(edit(fs::read_to_string(OSU018)?).as_bytes())?;
    file.finish()?;
    Library::open(&path, &[])
}

#[test]
fn the_timed_netlist_is_the_design_with_no_net_overloaded() -> Result<()> {
    let folder = folder()?;
    let report = synthesise(&array(40)?, &osu018()?, folder.path())?;
    let (rows, row) = (report.areas.blocks["rows"], report.areas.modules["demo_row"].own);
    assert_eq!((row.flip_flops, rows.flip_flops, report.areas.total.flip_flops), (3, 120, 121));
    assert_eq!((row.flip_flops_um2, rows.gates_um2), (3.0 * 96.0, 40.0 * row.gates_um2));

    let netlist = fs::read_to_string(folder.path().join("results/netlist.v"))?;
    let mut pins = HashMap::<_, usize>::new();
    for connection in netlist.split('.').skip(1) {
        *pins.entry(connection.split(['(', ')']).nth(1).context("no net")?).or_default() += 1;
    }
    assert_eq!(pins.remove("aclk"), Some(121));
    assert_eq!(pins.into_values().max(), Some(1 + MAX_FANOUT));

    let check = "read_liberty -ignore_miss_func lib/main.lib; design -save cells; design -reset; \
         read_liberty -lib lib/main.lib; read_verilog results/netlist.v; stat -liberty lib/main.lib; \
         design -load cells; read_verilog results/netlist.v; rename demo_array gates; \
         read_verilog generated/demo_row.v generated/demo_array.v; proc; \
         miter -equiv -flatten demo_array gates miter; hierarchy -top miter; flatten; opt -fast; \
         sat -verify -seq 4 -set-init-zero -prove trigger 0 miter";
    let log = run(folder.path(), "yosys", &["-p", check])?;
    let area =
        log.lines().find(|line| line.contains("Chip area")).and_then(|l| l.rsplit(' ').next());
    assert_eq!(area.context("no area")?.parse::<f64>()?, report.area_um2());

    let timing = report.timing.context("no timing")?;
    let into_rows = timing.worst_by_block()["rows"];
    assert!(into_rows.end().contains("].u_rows.total_q["), "{into_rows:?}");
    assert!(timing.paths.iter().all(|path| path.period_ns <= 1000.0 / timing.fmax_mhz + 1e-9));
    // An input and an output take 2 ns each, before the buffer between them.
    let through = timing.paths.iter().find(|path| path.end().starts_with("echoes_o"));
    assert!(through.is_some_and(|p| p.start().starts_with("values_i") && p.period_ns > 4.3));
    Ok(())
}

#[test]
fn wire_load_and_a_slow_corner_slow_the_clock_and_dont_use_is_obeyed() -> Result<()> {
    let (folder, design) = (folder()?, array(2)?);
    let netlist = || fs::read_to_string(folder.path().join("results/netlist.v"));
    synthesise(&design, &osu018()?, folder.path())?;
    assert!(netlist()?.contains("NAND2X1") && netlist()?.contains("BUFX4"));

    let library = edited(folder.path(), |text| {
        let forbid = |text: String, cell| text.replace(cell, &format!("{cell} dont_use : true;"));
        ["cell (NAND2X1) {", "cell (BUFX4) {"].into_iter().fold(text, forbid)
    })?;
    let wires = "wire_load (long) { capacitance : 0.1; resistance : 0; slope : 1; \
                 fanout_length (1, 1); }\ndefault_wire_load : long;\ncell (AND2X1) {";
    let slow = edited(folder.path(), |text| text.replace("cell (AND2X1) {", wires))?;
    let options = AsicOptions { library: &library, slow: Some(&slow), clock_mhz: 1000.0 };
    let report = synthesise_asic(&design, options, folder.path(), &|_| {})?;
    assert!(!netlist()?.contains("NAND2X1") && !netlist()?.contains("BUFX4"));
    let (timing, slow) = report.timing.zip(report.slow_timing).context("no timing")?;
    assert_eq!((timing.wire_load, slow.wire_load.as_deref()), (None, Some("long")));
    assert!(slow.fmax_mhz < 0.8 * timing.fmax_mhz);
    Ok(())
}

#[test]
fn a_macro_counts_in_area_and_in_timing() -> Result<()> {
    let folder = folder()?;
    let sram = sram::write(folder.path(), Pins::IhpMasked, 6, 16)?;
    let library = Library::open(OSU018.as_ref(), &[sram])?;
    let report = synthesise(&Ram::new(128, 2, 12).design("demo")?, &library, folder.path())?;
    let total = report.areas.total;
    assert_eq!((report.memory_bits, total.macros, total.macros_um2), (128 * 24, 4, 4096.0));
    assert_eq!(total.logic_um2(), 0.0);
    let timing = report.timing.context("no timing")?;
    assert!(timing.paths[0].start().contains("A_DOUT"), "{:?}", timing.paths[0]);
    assert!(timing.paths[0].period_ns > sram::ACCESS_NS + 2.0);
    assert!(timing.paths.iter().any(|path| path.end().contains("A_ADDR")));
    Ok(())
}

#[test]
fn a_rerun_maps_only_what_changed_and_spares_the_users_files() -> Result<()> {
    let (folder, library) = (folder()?, osu018()?);
    let at = |name| folder.path().join(name);
    let map = |rows| map_design(&array(rows)?, &library, folder.path());
    let refusal = |rows| map(rows).map_or_else(|error| format!("{error:#}"), |_| String::new());

    fs::create_dir(at("results"))?;
    assert!(refusal(2).contains("not written by htmgen"));
    fs::remove_dir(at("results"))?;
    let two = map(2)?;
    fs::remove_file(at("results/demo_row.log"))?;
    assert_eq!(map(4)?.blocks["rows"].gates_um2, 2.0 * two.blocks["rows"].gates_um2);
    assert!(!at("results/demo_row.log").exists());

    // The script runs by hand, and a damaged result is made again.
    run(folder.path(), "yosys", &["map/demo_row.ys"])?;
    fs::write(at("results/demo_row.json"), "{")?;
    assert_eq!(map(2)?, two);

    fs::write(at("map/demo_row.ys"), "# mine")?;
    assert!(refusal(2).contains("map/demo_row.ys was edited"));
    assert_eq!(fs::read_to_string(at("map/demo_row.ys"))?, "# mine");
    Ok(())
}
