//! A streaming core's package: its testbench, its C driver, and its Verilog in the tools.

use std::path::Path;

use anyhow::Result;
use htm_blocks::cla::packets::StepLayout;
use htm_config::{ClaConfig, Config};
use htm_cosim::cla::{Driver, Input, Output, Value};
use htm_cosim::{BuildOptions, Core, RunOptions};
use htm_data::series::{Cell, Row, Time};
use htm_export::{Options, Package, Variant};
use htm_model::cla::ActiveColumn;
use htm_model::{ClaModel, ModelFile};
use htm_stream::Scaling;

use crate::driver::{c_array, run_host};
use crate::support::{Folder, STRICT_C, options, small};
use crate::testbench::{corrupt, fails, passes};
use crate::tools::{blocks_elaborate, elaborates};

const TRAINED: usize = 20;

/// A core with every encoder and option.
fn odd(changes: &[&str]) -> Result<Config> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testbenches/odd_region.json");
    let changes = ["name=little"].iter().chain(changes).map(|&change| change.to_owned());
    Config::load(file, &changes.collect::<Vec<_>>())
}

/// Some steps, their results, and the model after the first [`TRAINED`] of them.
fn run(config: &ClaConfig) -> Result<(Vec<(Input, Output)>, ModelFile)> {
    let (mut scaling, mut model) = (Scaling::new(config), ClaModel::new(config)?);
    let (mut steps, mut tables) = (Vec::new(), Vec::new());
    for number in 0..TRAINED + 10 {
        let text = |choices: &[&str]| Cell::Text(choices[number % choices.len()].to_owned());
        let value = if number == 25 { 99.0 } else { (number % 4 * 7) as f64 };
        let cells = vec![
            if number % 11 == 10 { Cell::Missing } else { Cell::Number(value) },
            text(&["off", "\"on\" */"]),
            text(&["110000000000000011", "000011110000000001"]),
            text(&["calm", "windy", "calm", "stormy"]),
        ];
        let time = Some(Time { seconds: number as i64 * Time::DAY / 4 });
        let row = Row { cells, time, reset: number == 13, ..Row::default() };
        let input = Input { learn: number != 7, ..scaling.step(&row)?.input };
        let output = model.step(&input)?.clone();
        steps.push((input, output));
        if steps.len() == TRAINED {
            tables = model.tables();
        }
    }
    Ok((steps, scaling.save(tables)))
}

#[test]
fn the_testbench_passes_with_and_without_a_model_and_fails_on_wrong_vectors() -> Result<()> {
    let (config, vectors) = (odd(&[])?, "testbench/little_vectors.hex");
    let elsewhere = odd(&["bus.input_bytes_per_beat=2", "layers.0.pooler.parallel_columns=1"])?;
    let (_, model) = run(elsewhere.cla()?)?;
    passes(&Folder::with(&config, &options(Variant::Learning, Some(&model)))?)?;

    // One layer is enough from here on, and Icarus is slow.
    let mut flat = odd(&["predictor.layer=0", "classifier.layer=0"])?.cla()?.clone();
    flat.layers.truncate(1);
    let folder = Folder::with(&Config::Cla(flat), &Options::default())?;
    passes(&folder)?;
    let sound = folder.read(vectors)?;
    folder.write(vectors, corrupt(&corrupt(&sound, "Expected result 3"), "layer0.distal"))?;
    fails(&folder, "result 3, beat 0")?;
    fails(&folder, "layer0.distal, word 0")
}

#[test]
fn the_core_and_each_block_elaborate() -> Result<()> {
    let (config, folder) = (odd(&[])?, Folder::new()?);
    elaborates(&folder, &folder.generate(&config, &Options::default())?, "little.f")?;
    blocks_elaborate(&config)
}

#[test]
fn the_driver_compiles_with_no_option_and_from_cpp() -> Result<()> {
    let mut bare = odd(&["layers.0.pooler.reconstruct=false"])?.cla()?.clone();
    (bare.predictor, bare.classifier) = (None, None);
    bare.gate = None;
    bare.layers.truncate(1);
    bare.fields = vec![bare.fields[1].clone(); 17];
    bare.anomaly.range_rule = false;
    let folder = Folder::with(&Config::Cla(bare), &Options::default())?;
    folder.run_silently(&format!("{STRICT_C} -c driver/little_driver.c"))?;
    folder.run_silently("c++ -Wall -Wextra -Wpedantic -fsyntax-only -x c++ driver/little_driver.h")
}

#[test]
fn a_model_of_another_core_and_a_core_that_cannot_learn_are_refused() -> Result<()> {
    let (_, model) = run(odd(&[])?.cla()?)?;
    for (config, options, reason) in [
        (odd(&["predictor.cell_shift=4"])?, options(Variant::Learning, Some(&model)), "cell_shift"),
        (small(&[])?, options(Variant::Learning, Some(&model)), "cla family"),
        (odd(&[])?, options(Variant::InferenceOnly, None), "learn"),
    ] {
        let message = format!("{:#}", Package::new(&config, &options).unwrap_err());
        assert!(message.contains(reason), "{message}");
    }
    Ok(())
}

fn list<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{{{}}}", values.join(","))
}

fn packed(bits: &[bool]) -> Vec<u16> {
    bits.chunks(16)
        .map(|bits| bits.iter().rfold(0, |word, &bit| word << 1 | u16::from(bit)))
        .collect()
}

fn c_input(config: &ClaConfig, Input { values, learn, reset, label }: &Input) -> String {
    let missing: Vec<_> = values.iter().map(|value| *value == Value::Missing).collect();
    let words = values.iter().zip(StepLayout::new(config).fields).flat_map(|field| match field {
        (Value::Missing, place) => vec![0; place.len()],
        (Value::Word(word), _) => vec![*word],
        (Value::Bits(bits), _) => packed(bits),
    });
    let (labelled, label, missing) = (label.is_some(), label.unwrap_or(0), packed(&missing)[0]);
    format!("{{{learn},{reset},{labelled},{label},{missing},{}}}", list(words))
}

fn c_result(output: &Output) -> String {
    let Output { level, out_of_range, alarm, class, .. } = output;
    // C has no empty list, and fills in the ranks that are left out with zeros.
    let columns = |columns: &[ActiveColumn]| match columns {
        [] => "{{0,0,0}}".to_owned(),
        _ => list(columns.iter().map(|it| list([it.column, it.winner.into(), it.bursting.into()]))),
    };
    let upper = output.upper.iter().map(|layer| format!(",{},{}", layer.len(), columns(layer)));
    let (active, bursting, class) = (output.active(), output.bursting(), class.unwrap());
    format!(
        "{{{active},{bursting},{},{level},{out_of_range},{alarm},{},{},{},{},{}{}}}",
        columns(&output.columns),
        list(&output.predictions),
        class.class,
        class.score,
        list(packed(&output.reconstruction)),
        output.gated,
        upper.collect::<String>(),
    )
}

#[test]
fn the_driver_steps_saves_and_loads_as_the_model_does() -> Result<()> {
    let config = odd(&["name=lab"])?;
    let cla = config.cla()?;
    let (steps, model) = run(cla)?;
    let outputs = || steps.iter().map(|(_, output)| output);
    assert!(outputs().any(|it| it.gated) && outputs().any(|it| !it.upper[0].is_empty()));
    assert!(outputs().any(|it| it.alarm) && outputs().any(|it| it.bursting() < it.active()));

    let folder = Folder::with(&config, &options(Variant::Learning, Some(&model)))?;
    let (span, numbers) = (Scaling::new(cla).span(), [-9.0, -5.0, 0.001, 17.5, 39.9999, 41.0]);
    let data = [
        format!("#include <stdbool.h>\n#define TRAINED {TRAINED}\n"),
        c_array("lab_input", "inputs", steps.iter().map(|(input, _)| c_input(cla, input))),
        c_array("lab_result", "results", outputs().map(c_result)),
        c_array("double", "numbers", numbers),
        c_array("uint16_t", "words_of_numbers", numbers.map(|number| span.word(number))),
    ];
    folder.write("data.h", data.concat())?;
    let run = RunOptions { seed: 1, pauses: true, ..RunOptions::default() };
    let mut bus = Driver::new(&Core::build(&config, &BuildOptions::default())?, &run)?.bus;
    run_host(&folder, include_str!("cla_host.c"), &mut [("lab", &mut bus)])
}
