//! Two generated C drivers, linked into one program, drive two Verilated cores. `host.c` checks.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use anyhow::{Result, bail};
use htm_config::Config;
use htm_cosim::axi::Bus;
use htm_cosim::zeta::Driver;
use htm_cosim::{BuildOptions, Core, EngineKind, RunOptions};
use htm_export::Variant;

use crate::support::{Folder, STRICT_C, digits, options, small, trained_on, with_levels};

fn bus_of(config: &Config, variant: Variant, engine: EngineKind) -> Result<Bus> {
    let core = Core::build(config, &BuildOptions { variant, ..engine.into() })?;
    let run = RunOptions { seed: 1, pauses: true, ..RunOptions::default() };
    Ok(Driver::new(&core, &run)?.bus)
}

/// Carries out one of `host.c`'s requests, and gives the numbers that answer it.
fn serve(bus: &mut Bus, request: &str, numbers: &[u32]) -> Result<Vec<i64>> {
    Ok(match (request, numbers) {
        ("read", &[offset]) => vec![bus.try_read(offset)?.map_or(-1, i64::from)],
        ("write", &[offset, value]) => vec![if bus.try_write(offset, value)? { 0 } else { -1 }],
        ("send", bytes) => {
            bus.queue(&bytes.iter().map(|&byte| byte as u8).collect::<Vec<_>>(), true);
            bus.drain()?;
            vec![0]
        }
        ("receive", []) => {
            let packet = bus.receive()?;
            [packet.len() as i64].into_iter().chain(packet.into_iter().map(i64::from)).collect()
        }
        _ => bail!("unknown request {request}"),
    })
}

/// Compiles a host program with the driver and model of each core, and serves it to its end.
pub fn run_host(folder: &Folder, program: &str, cores: &mut [(&str, &mut Bus)]) -> Result<()> {
    folder.write("host.c", program)?;
    folder.write("pipe.h", include_str!("pipe.h"))?;
    let sources =
        cores.iter().map(|(name, _)| format!("driver/{name}_driver.c model/{name}_model.c"));
    folder.run_silently(&format!(
        "{STRICT_C} -fsanitize=undefined -fno-sanitize-recover=all -o host host.c {}",
        sources.collect::<Vec<_>>().join(" ")
    ))?;

    let mut host = folder.command("env ./host");
    let mut host = host.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut answers = host.stdin.take().unwrap();
    for line in BufReader::new(host.stdout.take().unwrap()).lines() {
        let line = line?;
        let words: Vec<_> = line.split(' ').collect();
        let numbers = words[2..].iter().map(|word| word.parse()).collect::<Result<Vec<_>, _>>()?;
        let (_, bus) = cores.iter_mut().find(|(name, _)| *name == words[0]).unwrap();
        let answer = serve(bus, words[1], &numbers)?;
        answers
            .write_all(answer.iter().map(|n| format!("{n}\n")).collect::<String>().as_bytes())?;
    }
    assert!(host.wait()?.success());
    Ok(())
}

pub fn c_array(kind: &str, name: &str, values: impl IntoIterator<Item = impl ToString>) -> String {
    let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    format!("static const {kind} {name}[] = {{{}}};\n", values.join(","))
}

#[test]
fn the_drivers_train_classify_save_and_load_as_the_model_does() -> Result<()> {
    check_drivers(small, EngineKind::Verilator)
}

#[test]
fn they_do_so_with_several_levels_and_nodes() -> Result<()> {
    check_drivers(with_levels, EngineKind::Simulator)
}

fn check_drivers(config: fn(&[&str]) -> Result<Config>, engine: EngineKind) -> Result<()> {
    let lab = config(&["name=lab"])?;
    let field = config(&["name=field", "bus.pixels_per_beat=2", "levels.0.parallel_columns=3"])?;
    let (train, test) = (digits(&lab, 12, 1)?, digits(&lab, 6, 2)?);
    let model = trained_on(&lab, &train)?;
    let results = model.zeta()?.classify_batch(&test.images().collect::<Vec<_>>())?;
    assert!(results.iter().any(|result| result.class != results[0].class));

    let folder = Folder::with(&lab, &options(Variant::Learning, Some(&model)))?;
    folder.generate(&field, &options(Variant::InferenceOnly, Some(&model)))?;
    let data = [
        format!("#include <stdint.h>\n#define TESTS {}\n", test.len()),
        c_array("uint8_t", "images", train.pixels()),
        c_array("uint8_t", "labels", train.labels()?),
        c_array("uint8_t", "test_images", test.pixels()),
        c_array("unsigned", "model_classes", results.iter().map(|result| result.class)),
        c_array("uint16_t", "model_beliefs", results.iter().flat_map(|result| &result.beliefs)),
    ];
    folder.write("data.h", data.concat())?;
    let mut lab = bus_of(&lab, Variant::Learning, engine)?;
    let mut field = bus_of(&field, Variant::InferenceOnly, engine)?;
    run_host(&folder, include_str!("host.c"), &mut [("lab", &mut lab), ("field", &mut field)])
}

#[test]
fn the_driver_compiles_at_the_ends_of_the_ranges_and_from_cpp() -> Result<()> {
    let config = small(&["name=size", "classes=256", "bus.pixels_per_beat=1"])?;
    let folder = Folder::with(&config, &options(Variant::Learning, None))?;
    folder.run_silently(&format!("{STRICT_C} -c driver/size_driver.c"))?;
    folder.run_silently("c++ -Wall -Wextra -Wpedantic -fsyntax-only -x c++ driver/size_driver.h")
}
