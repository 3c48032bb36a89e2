//! The generated testbench passes on the right core and vectors, and on nothing else.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use htm_export::{Options, Package, Variant};

use crate::support::{Folder, options, small, trained, with_levels};

const VECTORS: &str = "testbench/little_vectors.hex";

fn compile(folder: &Folder) -> Result<()> {
    folder.run_silently("iverilog -g2005 -Wall -o tb.vvp -c little.f testbench/little_tb.v")
}

pub fn passes(folder: &Folder) -> Result<()> {
    compile(folder)?;
    let printed = folder.run("vvp tb.vvp")?;
    assert!(printed.starts_with("PASS") && printed.lines().count() == 1, "{printed}");
    Ok(())
}

pub fn fails(folder: &Folder, message: &str) -> Result<()> {
    let (succeeded, printed) = folder.attempt("vvp tb.vvp")?;
    assert!(!succeeded && printed.contains("FAIL") && !printed.contains("PASS"), "{printed}");
    assert!(printed.contains(message), "no `{message}` in:\n{printed}");
    Ok(())
}

/// Flips the lowest bit of the first word below the comment that holds `title`.
pub fn corrupt(text: &str, title: &str) -> String {
    let start = text.find(title).unwrap();
    let at = start + text[start..].find('\n').unwrap() + 1;
    let word = u32::from_str_radix(&text[at..at + 8], 16).unwrap();
    format!("{}{:08x}{}", &text[..at], word ^ 1, &text[at + 8..])
}

#[test]
fn it_passes_for_each_variant_with_and_without_a_model() -> Result<()> {
    let config = small(&[])?;
    let elsewhere = ["name=lab", "description=x", "bus.pixels_per_beat=1", "top.parallel_scores=4"];
    let model = trained(&small(&elsewhere)?)?;
    for variant in [Variant::Learning, Variant::InferenceOnly] {
        for model in [None, Some(&model)] {
            passes(&Folder::with(&config, &options(variant, model))?)?;
        }
    }
    Ok(())
}

#[test]
fn it_passes_with_several_levels_and_nodes() -> Result<()> {
    passes(&Folder::with(&with_levels(&[])?, &Options::default())?)
}

#[test]
fn each_presets_images_give_different_results() -> Result<()> {
    for preset in htm_config::zeta_presets() {
        let package = Package::new(&preset.config(), &Options::default())?;
        let (_, vectors) = package.files().find(|(path, _)| path.ends_with("vectors.hex")).unwrap();
        let sections = vectors.split("// ").filter(|text| text.starts_with("Expected result"));
        let results: BTreeSet<_> = sections.map(|text| text.split_once('\n').unwrap().1).collect();
        assert!(results.len() >= 3, "{}: {results:?}", preset.name);
    }
    Ok(())
}

#[test]
fn it_passes_at_the_ends_of_the_ranges() -> Result<()> {
    let narrow = [
        "bus.pixels_per_beat=1",
        "bus.result_bytes_per_beat=2",
        "classes=2",
        "top.epochs=1",
        "levels.0.columns.fraction_bits=0",
    ];
    let wide = ["bus.pixels_per_beat=128", "bus.result_bytes_per_beat=64"];
    for changes in [&narrow[..], &wide] {
        passes(&Folder::with(&small(changes)?, &Options::default())?)?;
    }
    Ok(())
}

#[test]
fn it_fails_on_corrupted_truncated_or_missing_vectors() -> Result<()> {
    let folder = Folder::with(&small(&[])?, &Options::default())?;
    compile(&folder)?;
    let vectors = folder.read(VECTORS)?;
    for (damaged, message) in [
        (corrupt(&vectors, "Expected result 3"), "result 3, beat 0"),
        (corrupt(&vectors, "level0.tam"), "level0.tam, word 0"),
        (corrupt(&vectors, "top.weights"), "top.weights, word 0"),
        // The core drops this bit of a pixel, so only the checksum can tell.
        (corrupt(&vectors, "Image packet 1"), "not the ones that were generated"),
        (vectors[..vectors.len() - 9].to_owned(), "cut short"),
        (String::new(), "cut short"),
    ] {
        folder.write(VECTORS, damaged)?;
        fails(&folder, message)?;
    }
    fs::remove_file(folder.path(VECTORS))?;
    fails(&folder, "missing")
}

#[test]
fn it_fails_on_a_damaged_memory_image() -> Result<()> {
    let (config, image) = (small(&[])?, "model/little_top_weights.hex");
    let folder = Folder::with(&config, &options(Variant::InferenceOnly, Some(&trained(&config)?)))?;
    compile(&folder)?;
    folder.write(image, corrupt(&folder.read(image)?, "top.weights"))?;
    fails(&folder, "not the ones that were generated")?;
    fs::remove_file(folder.path(image))?;
    fails(&folder, "missing")
}

#[test]
fn it_fails_on_a_core_that_shows_x_or_hangs() -> Result<()> {
    let folder = Folder::with(&small(&[])?, &options(Variant::InferenceOnly, None))?;
    for (fault, message) in [
        ("m_axis_tdata = 48'bx", "result 0, beat 0 is xx"),
        ("m_axis_tlast = 0", "with TLAST 0"),
        ("m_axis_tvalid = 1'bx", "unknown"),
        ("m_axis_tvalid = 0", "a result is missing"),
        ("s_axis_tready = 0", "timeout: nothing moves"),
        ("m_axis_tready = 0", "timeout"),
    ] {
        let module = format!("module fault; initial force little_tb.{fault}; endmodule");
        folder.write("fault.v", module)?;
        folder.run("iverilog -o tb.vvp -c little.f testbench/little_tb.v fault.v")?;
        fails(&folder, message)?;
    }
    Ok(())
}

#[test]
fn it_runs_from_another_folder() -> Result<()> {
    let (folder, elsewhere) = (Folder::with(&small(&[])?, &Options::default())?, Folder::new()?);
    compile(&folder)?;
    let package = format!("+package={}", folder.path("").display());
    let output = elsewhere.command("vvp").arg(folder.path("tb.vvp")).arg(package).output()?;
    assert!(output.status.success() && output.stdout.starts_with(b"PASS"), "{output:?}");
    Ok(())
}

#[test]
fn two_cores_run_in_one_design() -> Result<()> {
    let folder = Folder::with(&small(&[])?, &Options::default())?;
    let other = small(&["name=other", "classes=5", "levels.0.columns.capacity=7"])?;
    folder.generate(&other, &Options::default())?;
    for bench in ["testbench/little_tb.v", "testbench/other_tb.v"] {
        folder.edit(bench, "$finish;", "force aclk = 0; pair.finished = pair.finished + 1;")?;
    }
    let pair = "module pair; integer finished = 0; little_tb a (); other_tb b ();
                initial begin wait (finished == 2); $finish; end endmodule";
    folder.write("pair.v", pair)?;
    folder.run_silently(
        "iverilog -o tb.vvp -c little.f -c other.f testbench/little_tb.v testbench/other_tb.v pair.v",
    )?;
    let printed = folder.run("vvp tb.vvp")?;
    assert!(printed.contains("PASS: little_core") && printed.contains("PASS: other_core"));
    Ok(())
}
