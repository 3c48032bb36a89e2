//! Mistakes in block code are errors of `finish`, and dead logic disappears.

use netlist::{Builder, Design, Ty};

const BYTE: Ty = Ty::unsigned(8);

fn error_of(describe: impl FnOnce(&Builder)) -> String {
    let m = Builder::new("faulty", "");
    describe(&m);
    format!("{:#}", m.finish().expect_err("the module is faulty"))
}

fn inverter(name: &str, ty: Ty) -> std::sync::Arc<netlist::Module> {
    let m = Builder::new(name, "");
    m.output("y", !m.input("a", ty));
    m.finish().unwrap()
}

#[test]
fn a_width_mismatch_names_its_source_line() {
    let error = error_of(|m| _ = m.input("a", BYTE) + m.input("b", Ty::unsigned(9)));
    assert!(error.contains("expected u8, found u9 at") && error.contains("checks.rs"), "{error}");
}

#[test]
fn lanes_must_agree_and_constants_must_fit() {
    let error = error_of(|m| _ = m.input("a", BYTE.lanes(2)) & m.input("b", BYTE.lanes(3)));
    assert!(error.contains("2 lanes meet 3"), "{error}");
    assert!(error_of(|m| _ = m.input("a", BYTE) + 256).contains("256 does not fit in u8"));
    assert!(error_of(|m| _ = m.input("a", BYTE).bits(4, 5)).contains("has no bits 4..9"));
}

#[test]
fn everything_must_be_driven_once() {
    assert!(error_of(|m| _ = m.wire("w", BYTE)).contains("`w` is never driven"));
    assert!(error_of(|m| _ = m.output("y", m.register("r", BYTE))).contains("`r_q` is never set"));
    let open = error_of(|m| _ = m.instance("child", inverter("inverter", BYTE)));
    assert!(open.contains("`child.a_i` is not connected"), "{open}");
    let twice = error_of(|m| {
        let wire = m.wire("w", BYTE);
        wire.drive(1);
        wire.drive(2);
    });
    assert!(twice.contains("only once"), "{twice}");
}

#[test]
fn a_loop_through_a_child_is_found_and_a_register_breaks_it() {
    let error = error_of(|m| {
        let child = m.instance("child", inverter("inverter", BYTE));
        child.connect("a", child.output("y") + 1);
    });
    assert!(error.contains("combinational loop through `child_y`"), "{error}");

    let m = Builder::new("sound", "");
    let child = m.instance("child", inverter("inverter", BYTE));
    child.connect("a", child.output("y").staged("y"));
    assert_eq!(m.finish().unwrap().registers.len(), 1);
}

#[test]
fn unobserved_registers_are_removed() {
    let m = Builder::new("sparse", "");
    let a = m.input("a", BYTE);
    (a + 1).sampled("unused", a.is(3));
    m.output("y", a.staged("kept"));
    let module = m.finish().unwrap();
    let names: Vec<_> = module.nodes.iter().map(|node| node.name.as_deref()).collect();
    assert_eq!(names, [Some("a_i"), Some("kept_q"), Some("y_o")]);
    assert_eq!(module.statements.len(), 1);
}

#[test]
fn a_pipeline_register_made_inside_a_condition_runs_in_every_cycle() {
    let m = Builder::new("nested", "");
    let (a, held) = (m.input("a", BYTE), m.register("held", BYTE));
    m.when(a.is(3), || held.set(a.staged("early")));
    m.output("y", held);
    let registers = &m.finish().unwrap().registers;
    assert_eq!([registers[0].enable.is_some(), registers[1].enable.is_some()], [true, false]);
}

#[test]
fn one_name_means_one_module() {
    let m = Builder::new("parent", "");
    m.instance("narrow", inverter("inverter", Ty::BIT)).connect("a", 0);
    m.instance("wide", inverter("inverter", BYTE)).connect("a", 0);
    let error = Design::new("chip", m.finish().unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "two modules are named `inverter`");
}
