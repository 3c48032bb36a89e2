//! Co-simulation passes on a sound core, and fails on edited Verilog or wrong expectations.

use std::fs;
use std::path::Path;

use anyhow::Result;
use htm_blocks::core_design;
use htm_blocks::zeta::registers::{EVENTS, Phase};
use htm_cosim::regress::Regression;
use htm_cosim::zeta::{Scoreboard, check, cosim};
use htm_cosim::{EngineKind, Fault, Mismatch, Report, Variant};
use tempfile::TempDir;

use crate::*;

/// The core's Verilog, each file passed through `edit`, in a subfolder with a space in its name.
fn rtl_folder(edit: impl Fn(String) -> String) -> TempDir {
    let folder = TempDir::new().unwrap();
    let inner = folder.path().join("my rtl");
    fs::create_dir(&inner).unwrap();
    let design = core_design(&config_with(&[]), Variant::Learning).unwrap();
    for file in netlist_verilog::emit(&design).unwrap() {
        fs::write(inner.join(file.name), edit(file.text)).unwrap();
    }
    folder
}

fn build(rtl: &Path) -> Result<Core> {
    let options = BuildOptions { rtl: Some(rtl.to_owned()), ..EngineKind::LockStep.into() };
    Core::build(&config_with(&[]), &options)
}

fn run(core: &Core, waveform: &Path) -> Report {
    let options = RunOptions { waveform: Some(waveform.to_owned()), ..pausing() };
    cosim(core, &options, (&images(), labels()), &images(), |_| {}).unwrap()
}

/// The times of a VCD's first and last changes.
fn span(waveform: &Path) -> (u64, u64) {
    let text = fs::read_to_string(waveform).unwrap();
    assert!(text.contains("m_axis_tlast"));
    let times: Vec<u64> =
        text.lines().filter_map(|line| line.strip_prefix('#')?.parse().ok()).collect();
    (times[0], times[times.len() - 1])
}

#[test]
fn a_users_copy_of_the_verilog_passes_and_leaves_no_waveform() {
    let folder = rtl_folder(|text| text.replace('\n', "\r\n"));
    let waveform = folder.path().join("wrong.vcd");
    let report = run(&build(folder.path()).unwrap(), &waveform);
    assert_eq!((report.mismatch, report.results), (None, 9 + 8));
    assert!(report.state_values > 1000 && !waveform.exists());
}

#[test]
fn edited_verilog_is_caught_at_its_port_with_both_waveforms() {
    let early = "assign m_axis_tlast_o = m_axis_tvalid_o || ";
    let folder = rtl_folder(|text| text.replace("assign m_axis_tlast_o = ", early));
    let core = build(folder.path()).unwrap();
    let found = run(&core, &folder.path().join("waves/wrong.vcd")).mismatch.unwrap();
    let fault = Fault::Port { signal: "m_axis_tlast", simulator: vec![0], verilator: vec![1] };
    assert_eq!((found.fault, &*found.place.phase, found.place.sample), (fault, "infer", Some(0)));
    let [simulator, verilator] = &found.waveforms[..] else { panic!("{:?}", found.waveforms) };
    let (first, last) = span(simulator);
    assert_eq!((first / 10, last / 10), (found.cycle - 2000, found.cycle + 1));
    assert!(span(verilator).0 < span(verilator).1);

    let replay_arguments = ["tiny", "--rtl", "my rtl"].map(String::from).to_vec();
    let regression = Regression { core: Some(&core), replay_arguments, ..Regression::new(7) };
    let summary = regression.run(3..4, |_| {}).unwrap();
    assert_eq!((summary.passed(), summary.failed()), (0, 1));
    assert_eq!(summary.outcomes[0].replay, "htmgen regress tiny --rtl 'my rtl' --seed 7 --case 3");
    let xml = summary.junit().unwrap();
    assert!(xml.contains("failures=\"1\"") && xml.contains("--seed 7 --case 3"), "{xml}");
}

#[test]
fn a_folder_without_the_core_says_what_is_missing() {
    let folder = TempDir::new().unwrap();
    let error = |path: &Path| format!("{:#}", build(path).err().unwrap());
    assert!(error(&folder.path().join("absent")).contains("No such file"));
    assert!(error(folder.path()).contains("there is no .v or .sv file"));
    let file = folder.path().join("core.v");
    fs::write(&file, "module other_core(input aclk); endmodule").unwrap();
    assert!(error(folder.path()).contains("no file declares module `tiny_core`"));
    fs::write(&file, "module tiny_core(input aclk); endmodule").unwrap();
    assert!(error(folder.path()).contains("has no port `s_axis_"));
}

#[test]
fn a_backup_cannot_stand_in_for_an_edited_module() {
    let folder = rtl_folder(|text| text);
    let writer = folder.path().join("my rtl/tiny_result_writer.v");
    fs::copy(&writer, folder.path().join("a_backup.v")).unwrap();
    build(folder.path()).expect("an exact copy does no harm");
    let edited = fs::read_to_string(&writer).unwrap().replace("tlast_o = ", "tlast_o = !");
    fs::write(&writer, edited).unwrap();
    let error = format!("{:#}", build(folder.path()).err().expect("two modules of one name"));
    assert!(error.contains("Duplicate declaration of module: 'tiny_result_writer'"), "{error}");
}

fn failure(script: impl FnMut(&mut Scoreboard) -> Result<()>) -> Mismatch {
    check(&SIMULATED, &pausing(), script).unwrap().mismatch.expect("the check should fail")
}

#[test]
fn one_wrong_expected_value_in_any_table_is_named() {
    let model = trained_model(SIMULATED.config());
    let tables = model.tables();
    for (index, table) in tables.iter().enumerate().filter(|(_, table)| table.values.len() > 1) {
        let (mut wrong, last) = (tables.clone(), table.values.len() - 1);
        let rtl = table.values[last];
        let expected = if rtl == 0 { 1 } else { 0 };
        wrong[index].values[last] = expected;
        let wrong = ZetaModel::from_tables(model.config(), &wrong).unwrap();
        let found = failure(|board| {
            board.load(&tables, wrong.clone())?;
            board.check_state().map(drop)
        });
        let (row, field) = (last / table.fields, last % table.fields);
        assert_eq!(
            found.fault,
            Fault::State { table: table.name.clone(), row, field, model: expected, rtl }
        );
    }
}

#[test]
fn a_wrong_expected_result_is_named_with_its_sample() {
    let model = trained_model(SIMULATED.config());
    let found = failure(|board| {
        board.load(&model.tables(), model.clone())?;
        board.request(Phase::Infer, 0)?;
        for (sample, image) in images().into_iter().enumerate() {
            if sample == 4 {
                board.model = ZetaModel::new(model.config())?;
            }
            board.send(image, 0, None)?;
        }
        board.settle()
    });
    assert!(matches!(found.fault, Fault::Result { .. }), "{found}");
    assert_eq!((&*found.place.phase, found.place.sample), ("infer", Some(4)));
}

#[test]
fn a_wrong_expected_register_or_response_is_named() {
    let found = failure(|board| {
        board.driver.bus.queue(&[0], true);
        board.check_registers()
    });
    let name = "EVENTS.unexpected_packet".to_owned();
    assert_eq!(found.fault, Fault::Register { name, expected: 0, rtl: 1 });
    let found = failure(|board| board.check_read_refused(EVENTS.offset));
    assert!(found.to_string().ends_with("a read of 0x0c got OKAY, not SLVERR"), "{found}");
}
