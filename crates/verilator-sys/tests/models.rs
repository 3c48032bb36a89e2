//! Builds and runs small hand-written modules.

use std::path::Path;
use std::{fs, thread};

use verilator_sys::{
    Direction, Error, Model, Options, PowerUp, Profile, Source, TraceFormat, lint,
};

const COUNTER: &str = "
module dut(input clk, input [7:0] step, output reg [31:0] total, output [31:0] next);
  assign next = total + {24'd0, step};
  always @(posedge clk) total <= next;
endmodule
";

fn build(text: &str, options: &Options) -> Result<Model, Error> {
    Model::build(&[Source::new("dut.v", text)], "dut", options)
}

fn model(text: &str) -> Model {
    build(text, &Options::default()).unwrap()
}

/// What the counter adds up in `cycles` cycles.
fn count(model: &Model, step: u64, cycles: usize) -> u64 {
    let [clk, input, total] = ["clk", "step", "total"].map(|name| model.port(name).unwrap());
    let mut instance = model.instance().unwrap();
    instance.set(input, step);
    (0..cycles).for_each(|_| instance.tick(clk).unwrap());
    assert_eq!(instance.get(model.port("next").unwrap()), instance.get(total) + step);
    instance.get(total)
}

#[test]
fn instances_on_several_threads_are_independent() {
    for profile in [Profile::Quick, Profile::Fast] {
        let model = &build(COUNTER, &profile.into()).unwrap();
        thread::scope(|scope| {
            for step in 1..5 {
                scope.spawn(move || assert_eq!(count(model, step, 10_000), step * 10_000));
            }
        });
    }
}

#[test]
fn ports_of_every_size_carry_exactly_their_bits() {
    let widths = [1, 8, 9, 16, 17, 32, 33, 64, 65, 96, 97, 128, 1000];
    let ports = widths.map(|w| format!("input [{w}+2:3] a__{w}, output [{w}-1:0] b{w}"));
    let body = widths.map(|w| format!("assign b{w} = a__{w};")).concat();
    let model = model(&format!("module dut({}, input switch); {body} endmodule", ports.join(",")));
    assert_eq!(model.ports().len(), 2 * widths.len() + 1);
    model.expect_port("switch", Direction::Input, 1).unwrap();

    let mut instance = model.instance().unwrap();
    let words: Vec<u64> = (1..=17).map(|n| 0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(n)).collect();
    for width in widths {
        let a = model.expect_port(&format!("a__{width}"), Direction::Input, width).unwrap();
        let b = model.expect_port(&format!("b{width}"), Direction::Output, width).unwrap();
        let mut found = [u64::MAX; 17];
        instance.set_words(a, &words);
        instance.eval().unwrap();
        instance.get_words(b, &mut found);
        for bit in 0..17 * 64 {
            let of = |words: &[u64]| words[bit / 64] >> (bit % 64) & 1;
            assert_eq!(of(&found), if bit < width { of(&words) } else { 0 }, "{width} {bit}");
        }
        instance.set(a, 1);
        instance.eval().unwrap();
        instance.get_words(b, &mut found);
        assert_eq!((instance.get(b), &found[1..]), (1, &[0; 16][..]));
    }
}

#[test]
fn a_changed_port_is_named() {
    let model = model(COUNTER);
    let message = |name, direction| model.expect_port(name, direction, 16).unwrap_err().to_string();
    assert_eq!(message("stride", Direction::Input), "module `dut` has no port `stride`");
    assert_eq!(
        message("step", Direction::Output),
        "module `dut` has `step` as an input of 8 bits, but an output of 16 bits is expected"
    );
    let array = build("module dut(input [7:0] a [0:3]); endmodule", &Options::default());
    assert!(matches!(array, Err(Error::Unsupported(why)) if why.contains("not a plain vector")));
}

#[test]
fn power_up_follows_the_seed() {
    let model = model(COUNTER);
    let total = |power_up| {
        let instance = model.instance_with(power_up).unwrap();
        assert_eq!(instance.get(model.port("step").unwrap()), 0);
        instance.get(model.port("total").unwrap())
    };
    assert_eq!(total(PowerUp::Zeros), 0);
    assert_eq!(total(PowerUp::Random(0)), total(PowerUp::Random(0)));
    assert_ne!(total(PowerUp::Random(0)), total(PowerUp::Random(1)));
}

#[test]
fn a_design_that_stops_leaves_the_process_running() {
    let model = model(
        "module dut(input clk, input [2:0] how, output ring);
           assign ring = how == 4 && !ring;
           always @(posedge clk) case (how) 1: $finish; 2: $stop; 3: $fatal(1, \"bad\"); endcase
         endmodule",
    );
    let [clk, how] = ["clk", "how"].map(|name| model.port(name).unwrap());
    for (way, cause) in [(1, "$finish at"), (2, "$stop"), (3, "$fatal"), (4, "converge")] {
        let mut instance = model.instance().unwrap();
        instance.tick(clk).unwrap();
        instance.set(how, way);
        for _ in 0..2 {
            let message = instance.tick(clk).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}

#[test]
fn waveforms_are_written() {
    let dir = tempfile::tempdir().unwrap();
    let record = |trace| {
        let model = build(COUNTER, &Options { trace, ..Options::default() })?;
        let mut instance = model.instance()?;
        assert!(instance.trace_to(&dir.path().join("no such folder/wave")).is_err());
        instance.trace_to(&dir.path().join("my wave"))?;
        instance.set(model.port("step")?, 85);
        (0..3).try_for_each(|_| instance.tick(model.port("clk")?))?;
        drop(instance);
        Ok::<_, Error>(fs::read(dir.path().join("my wave")).unwrap())
    };
    let vcd = String::from_utf8(record(Some(TraceFormat::Vcd)).unwrap()).unwrap();
    assert!(vcd.contains("total") && vcd.contains("11111111 "), "{vcd}");
    // An FST file opens with a header block: type 0, length 329.
    assert!(record(Some(TraceFormat::Fst)).unwrap().starts_with(&[0, 0, 0, 0, 0, 0, 0, 1, 73]));
    assert!(matches!(record(None), Err(Error::Unsupported(_))));
}

#[test]
fn failures_say_what_to_do() {
    let missing = || Path::new("no-such-program").to_owned();
    for options in [
        Options { verilator: missing(), ..Options::default() },
        Options { compiler: missing(), ..Options::default() },
    ] {
        let error = build(COUNTER, &options).err().unwrap();
        assert!(matches!(error, Error::MissingTool { .. }));
        assert!(error.to_string().contains("apt install verilator"));
    }
    let message = build("module dut;\nwire;\nendmodule", &Options::default()).err().unwrap();
    assert!(message.to_string().contains("dut.v:2:5: syntax error"), "{message}");

    let source = |name| Source::new(name, COUNTER);
    for sources in [vec![source("a.v"), source("a.v")], vec![source("rtl/a.v")]] {
        assert!(matches!(lint(&sources, "dut", &Options::default()), Err(Error::Unsupported(_))));
    }
}

#[test]
fn lint_reports_warnings() {
    let lint = |text: &str| lint(&[Source::new("dut.v", text)], "dut", &Options::default());
    lint(COUNTER).unwrap();
    assert!(lint(&COUNTER.replace("24'd0", "20'd0")).unwrap_err().to_string().contains("WIDTH"));
}

#[test]
fn the_cache_is_shared_bounded_and_takes_spaces() {
    let dir = tempfile::Builder::new().prefix("my cache ").tempdir().unwrap();
    let options = Options { cache_dir: dir.path().into(), ..Options::default() };
    let libraries = || {
        let entries = fs::read_dir(dir.path().join("verilator/models")).unwrap();
        let files =
            entries.filter_map(|entry| entry.unwrap().path().join("model.so").metadata().ok());
        files.map(|file| file.modified().unwrap()).collect::<Vec<_>>()
    };
    let path = dir.path().join("my counter.v");
    fs::write(&path, COUNTER).unwrap();
    let from_file = || Model::build(&[Source::read(&path).unwrap()], "dut", &options).unwrap();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(count(&from_file(), 2, 5), 10));
        }
    });
    let (built, first) = (libraries(), from_file());
    assert_eq!((built.len(), &built), (1, &libraries()), "one build serves all");

    let other = COUNTER.replace("total <= next", "total <= next + 1");
    let second = build(&other, &Options { cache_limit: 0, ..options.clone() }).unwrap();
    assert_eq!(count(&second, 2, 5), 15);
    assert!(libraries().len() == 1 && libraries() != built, "the older build is evicted");
    assert_eq!(count(&first, 2, 5), 10, "an evicted model keeps running");
}
