//! How the Verilog reads, and what it refuses.

use netlist::{Builder, Design, MemoryRole, MemoryShape, Ty, WritePort};

use crate::tools::Bench;

fn emit(prefix: &str, m: Builder) -> anyhow::Result<String> {
    let files = netlist_verilog::emit(&Design::new(prefix, m.finish()?)?)?;
    Ok(files.into_iter().map(|file| file.text).collect::<Vec<_>>().join("\n"))
}

fn matcher() -> Builder {
    let m = Builder::new("matcher", "Finds the stored pattern nearest to a sample.");
    let pixels = Ty::unsigned(4).lanes(4);
    let start = m.input("start", Ty::BIT).doc("Begins a search.");
    let sample = m.input("sample", pixels).doc("Held during the search.");
    let address = m.register("address", Ty::index(12));
    let best = m.register("best", Ty::unsigned(6)).doc("The least distance so far.");
    let (_, [idle, search]) = m.fsm("state", ["idle", "search"]);

    let (name, doc, role) = ("patterns", "The learned patterns.", MemoryRole::State);
    let shape = MemoryShape { name, doc, role, depth: 12, banks: 1, row: pixels };
    let port = WritePort { enable: m.input("learn", Ty::BIT), address, data: sample };
    let pattern = m.ram(shape, port, search.active());
    let distance = pattern.abs_diff(sample).sum().named("distance");
    idle.run(|| {
        m.when(start, || {
            search.enter();
            address.set(0);
            best.set(63);
        });
    });
    search.run(|| {
        best.set(best.min(distance));
        m.when(address.is(11), || idle.enter()).otherwise(|| address.set(address + 1));
    });
    m.output("best", best);
    m.output("is_near", best.lt(m.input("radius", Ty::unsigned(8)).bits(2, 6)) & idle.active());
    m
}

#[test]
fn a_small_module_reads_well() {
    let text = emit("demo", matcher()).unwrap();
    assert_eq!(text, emit("demo", matcher()).unwrap());
    insta::assert_snapshot!("matcher", text);
}

#[test]
fn illegal_names_are_refused() {
    let refusal = |prefix: &str, name: &str| {
        let m = Builder::new("names", "");
        m.output("b", (!m.input("a", Ty::BIT)).named(name));
        format!("{:#}", emit(prefix, m).unwrap_err())
    };
    for keyword in ["table", "logic"] {
        let message = refusal("t", keyword);
        assert!(message.contains(&format!("`t_names`: `{keyword}` is a Verilog or")), "{message}");
    }
    for name in ["2nd", "a b", "größe", ""] {
        assert!(refusal("t", name).contains("is not a Verilog name"));
    }
    assert!(refusal("t", "aclk").contains("two signals are named `aclk`"));
    assert!(refusal("my core", "fine").contains("\"my core_names\" is not a Verilog name"));
}

#[test]
fn remarks_stay_comments() {
    let remarks = [
        "Verilator reads this.",
        "verilator lint_off WIDTH",
        "  synopsys translate_off",
        "synthesis translate_off",
        "pragma protect",
        "a */ b /* verilator public */ // synopsys translate_off",
        "two\nlines\r\nand\rmore `define X \\",
        "size = 4 × 4 [pixels] begin (",
        &format!("{} verilator bad", "x".repeat(90)),
    ];
    let m = Builder::new("remarks", &remarks.join("\n"));
    for (number, remark) in remarks.iter().enumerate() {
        let input = m.input(&format!("a{number}"), Ty::BIT).doc(remark);
        m.output(&format!("b{number}"), !input).doc(remark);
    }
    let bench = Bench::new(m);
    let text = &netlist_verilog::emit(bench.design()).unwrap()[0].text;
    assert!(text.is_ascii() && text.contains("// Note: \"synthesis translate_off\""), "{text}");
    bench.check(0, 10);
}
