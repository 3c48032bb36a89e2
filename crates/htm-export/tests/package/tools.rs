//! Verilator, Icarus, Yosys and OpenSTA take the package without a warning.

use anyhow::Result;
use htm_config::Config;
use htm_export::{Options, Package, Variant};

use crate::support::{Folder, STRICT_C, options, small, with_levels};

pub fn elaborates(folder: &Folder, package: &Package, file_list: &str) -> Result<()> {
    let (top, files) = (&package.top, package.verilog.join(" "));
    folder.run_silently(&format!("verilator --lint-only -Wall -F {file_list}"))?;
    folder.run_silently(&format!("iverilog -g2005 -Wall -s {top} -t null {files}"))?;
    let script = format!("read_verilog {files}; hierarchy -check -top {top}; proc; check -assert");
    folder.write("check.ys", script)?;
    folder.run_silently("yosys -q -s check.ys")
}

fn preset_elaborates(preset: &str, variant: Variant) -> Result<()> {
    let (config, folder) = (Config::preset(preset)?, Folder::new()?);
    let zeta = config.zeta()?;
    let package = folder.generate(&config, &options(variant, None))?;
    elaborates(&folder, &package, &format!("{}.f", zeta.name))?;
    folder.run_silently(&format!("{STRICT_C} -c driver/{}_driver.c", zeta.name))
}

#[test]
fn tiny_elaborates() -> Result<()> {
    preset_elaborates("tiny", Variant::Learning)?;
    preset_elaborates("tiny", Variant::InferenceOnly)
}

#[test]
fn usps_small_elaborates() -> Result<()> {
    preset_elaborates("usps-small", Variant::Learning)?;
    preset_elaborates("usps-small", Variant::InferenceOnly)
}

#[test]
fn a_core_of_several_levels_and_nodes_elaborates() -> Result<()> {
    for variant in [Variant::Learning, Variant::InferenceOnly] {
        let folder = Folder::new()?;
        let package = folder.generate(&with_levels(&[])?, &options(variant, None))?;
        elaborates(&folder, &package, "little.f")?;
    }
    Ok(())
}

#[test]
fn random_cores_pass_the_lint() -> Result<()> {
    for seed in 0..6 {
        let (config, folder) = (htm_cosim::regress::random_config(seed), Folder::new()?);
        let variant = if seed % 3 == 2 { Variant::InferenceOnly } else { Variant::Learning };
        folder.generate(&config, &options(variant, None))?;
        folder.run_silently(&format!("verilator --lint-only -Wall -F {}.f", config.name()))?;
    }
    Ok(())
}

#[test]
fn each_block_elaborates_alone() -> Result<()> {
    blocks_elaborate(&small(&[])?)
}

pub fn blocks_elaborate(config: &Config) -> Result<()> {
    for block in htm_blocks::block_names(config, Variant::Learning) {
        let folder = Folder::new()?;
        let options = Options { block: Some(block.clone()), ..Options::default() };
        let package = folder.generate(config, &options)?;
        let stem = format!("{0}/{0}", package.top);
        elaborates(&folder, &package, &format!("{stem}.f"))?;

        let sheet = folder.read(&format!("{stem}.md"))?;
        let verilog = folder.read(&format!("{stem}.v"))?;
        let ports = verilog.lines().map(str::trim_start);
        let ports = ports.filter(|line| line.starts_with("input ") || line.starts_with("output "));
        let rows = sheet.matches("| input |").count() + sheet.matches("| output |").count();
        assert_eq!(rows, ports.count(), "the port table of {block}");
    }
    Ok(())
}

#[test]
fn the_sdc_constrains_every_port_in_opensta() -> Result<()> {
    let folder = Folder::new()?;
    folder.generate(&small(&[])?, &Options::default())?;
    let ports_only = "read_verilog -lib little_core.v; write_verilog -noattr -blackboxes ports.v";
    folder.write("ports.ys", ports_only)?;
    folder.run_silently("yosys -q -s ports.ys")?;
    let thresholds: String =
        [("input", 50), ("output", 50), ("slew_lower", 20), ("slew_upper", 80)]
            .map(|(kind, at)| {
                format!("{kind}_threshold_pct_rise : {at}; {kind}_threshold_pct_fall : {at};\n")
            })
            .concat();
    folder
        .write("empty.lib", format!("library (empty) {{\ntime_unit : \"1ns\";\n{thresholds}}}"))?;
    let script = "read_liberty empty.lib; read_verilog ports.v; link_design little_core
                  read_sdc little.sdc
                  check_setup -no_input_delay -no_output_delay
                  write_sdc read.sdc";
    folder.write("check.tcl", script)?;
    folder.run_silently("sta -no_splash -exit check.tcl")?;
    let read = folder.read("read.sdc")?;
    assert!(read.contains("create_clock -name aclk -period 10.0"), "{read}");
    for (kind, port) in [("input", "aresetn"), ("input", "s_axis_tdata[39]"), ("output", "irq")] {
        let delay = format!("set_{kind}_delay 2.0");
        assert!(read.lines().any(|line| line.starts_with(&delay) && line.contains(port)), "{read}");
    }
    Ok(())
}
