//! Estimates, held to Yosys.

use anyhow::Result;
use htm_blocks::{Variant, core_design};
use htm_budget::packing::FpgaFamily;
use htm_budget::{Budget, Memories, Tech};
use htm_cosim::regress::random_config;
use htm_synth::{Library, calibrate_cells, map_copies_once, map_design, map_to_fpga};
use netlist::{Builder, Design, Direction, Ty};

use super::{OSU018, Ram, folder};

#[test]
fn a_fresh_calibration_predicts_a_core() -> Result<()> {
    let (library, folder) = (Library::open(OSU018.as_ref(), &[])?, folder()?);
    let tech = calibrate_cells(&library, &folder.path().join("primitives"))?;
    assert_eq!(Tech::from_json(&tech.to_json())?.prices, tech.prices);

    let design = core_design(&random_config(1), Variant::Learning)?;
    let budget = Budget::new(&design, &tech, Memories::Macros)?;
    let area = map_design(&design, &library, &folder.path().join("core"))?.total;
    let logic = budget.logic_area_um2.unwrap() / area.logic_um2();
    let memory = budget.memory_area_um2.unwrap() / area.memory_um2();
    assert!((0.9..1.1).contains(&logic) && (0.85..1.15).contains(&memory), "{logic} {memory}");
    Ok(())
}

#[test]
fn block_rams_are_those_of_yosys() -> Result<()> {
    // On either side of where flip-flops, LUT RAM and each shape of block RAM give way.
    let shapes = [(16, 1, 4), (17, 1, 4), (64, 2, 16), (128, 1, 16), (600, 1, 19), (5000, 1, 3)];
    let m = Builder::new("all", "Several memories.");
    for (depth, banks, row_bits) in shapes {
        let mut module = (**Ram::new(depth, banks, row_bits).design("one")?.top()).clone();
        module.name = format!("store{depth}");
        let child = m.instance(&format!("the_store{depth}"), module.clone().into());
        for port in &module.ports {
            let (stem, name) = (port.stem(), format!("{}{depth}", port.stem()));
            match port.direction {
                Direction::Input => _ = child.connect(stem, m.input(&name, module[port.signal].ty)),
                Direction::Output => _ = m.output(&name, child.output(stem)),
            }
        }
    }
    let design = Design::new("rams", m.finish()?)?;
    for family in FpgaFamily::ALL {
        let budget = Budget::new(&design, &Tech::load(family.name())?, Memories::Macros)?;
        let used = map_to_fpga(&design, family, folder()?.path())?;
        assert_eq!(budget.block_rams, Some(used.block_rams), "{family:?}");
    }
    Ok(())
}

#[test]
fn a_module_that_is_mapped_once_counts_for_each_copy() -> Result<()> {
    let (unit, byte) = (Builder::new("unit", "One lane."), Ty::unsigned(8));
    unit.output("y", unit.input("a", byte) ^ unit.input("b", byte));
    let m = Builder::new("all", "Three lanes.");
    let child = m.instances("units", unit.finish()?, 3);
    ["a", "b"].iter().for_each(|name| _ = child.connect(name, m.input(name, byte.lanes(3))));
    m.output("y", child.output("y"));
    let design = Design::new("lanes", m.finish()?)?;
    assert_eq!(map_copies_once(&design, FpgaFamily::Ice40, 3, folder()?.path())?.luts, 24);
    Ok(())
}
