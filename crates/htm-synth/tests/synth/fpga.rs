//! Synthesis, placing and routing for FPGAs.

use anyhow::{Context, Result};
use htm_synth::{DEVICES, Device, map_fpga, synthesise_fpga};

use crate::{Ram, folder, run};

fn device(name: &str) -> Result<Device> {
    DEVICES.into_iter().find(|device| device.name == name).context("no such device")
}

#[test]
fn a_design_with_more_ports_than_the_package_has_pins_is_routed() -> Result<()> {
    let (folder, design) = (folder()?, Ram::new(256, 1, 48).design("demo")?);
    let report = synthesise_fpga(&design, device("ice40-up5k")?, 20.0, folder.path(), &|_| {})?;
    assert_eq!((report.memory_bits, report.used.block_rams), (256 * 48, 3));
    // The harness has 154 flip-flops of its own.
    assert!(report.used.flip_flops < 100);
    let (fmax, path) = report.fmax_mhz.zip(report.critical_path).context("not routed")?;
    assert!((path.period_ns * fmax / 1000.0 - 1.0).abs() < 0.05, "{fmax} MHz, {path:?}");
    run(folder.path(), "sh", &["route.sh"])?;
    Ok(())
}

#[test]
fn a_design_that_does_not_fit_is_counted_and_has_no_clock() -> Result<()> {
    let (folder, design) = (folder()?, Ram::new(1024, 1, 128).design("demo")?);
    let report = synthesise_fpga(&design, device("ice40-up5k")?, 20.0, folder.path(), &|_| {})?;
    assert_eq!((report.used.block_rams, report.fmax_mhz), (32, None));
    Ok(())
}

#[test]
fn ecp5_has_block_ram_and_lut_ram() -> Result<()> {
    let (folder, ecp5) = (folder()?, device("ecp5-25k")?);
    assert_eq!(
        map_fpga(&Ram::new(1024, 1, 36).design("demo")?, ecp5, folder.path())?.block_rams,
        2
    );
    let small = Ram { is_register_file: true, ..Ram::new(16, 1, 8) };
    let used = map_fpga(&small.design("demo")?, ecp5, folder.path())?;
    assert_eq!((used.block_rams, used.flip_flops, used.luts), (0, 0, 12));
    Ok(())
}
