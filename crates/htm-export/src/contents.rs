//! Which files stand beside the Verilog, and the facts from which their templates are filled.

use anyhow::Result;
use htm_blocks::Variant;
use htm_blocks::bus::state_table::StateTable;
use htm_config::Config;
use htm_model::ModelFile;
use netlist::Design;
use serde_json::{Value, json};

use crate::render::Renderer;
use crate::state::{self, Image};
use crate::vectors::Vectors;
use crate::{Files, cla, compatible, interface, structure, zeta};

/// What a core's family adds to the shared templates.
pub(crate) struct Particulars {
    pub layouts: Vec<StateTable>,
    pub classes: usize,
    /// The core as its host sees it.
    pub core: Value,
    pub vectors: Vectors,
    /// What the testbench does with the vectors.
    pub bench: Value,
}

/// What is known of a core and a block alike. `name` starts the name of each file.
pub(crate) fn facts(config: &Config, design: &Design, name: &str, verilog: &[String]) -> Value {
    json!({
        "name": name,
        "NAME": name.to_uppercase(),
        "top": design.full_name(design.top()),
        "doc": design.top().doc,
        "config": config.to_value(),
        "verilog": verilog,
        "ports": structure::ports(design.top()),
        "memories": structure::memories(design),
        "bench": null,
        "model": null,
    })
}

pub(crate) fn of_block(name: &str, facts: &Value) -> Result<Files> {
    render(facts, [(format!("{name}.core"), "fusesoc.core"), (format!("{name}.md"), "block.md")])
}

pub(crate) fn of_core(
    config: &Config,
    variant: Variant,
    model: Option<&ModelFile>,
    design: &Design,
    mut facts: Value,
) -> Result<Files> {
    let Particulars { layouts, classes, core, vectors, bench } = match config {
        Config::Zeta(zeta) => zeta::particulars(zeta, variant, model)?,
        Config::Cla(cla) => cla::particulars(cla, model)?,
    };
    let (name, family, signature) = (config.name(), config.family(), compatible::signature(config));
    facts["id"] = config.id().into();
    facts["core"] = core;
    facts["core"]["tables"] = layouts.iter().map(interface::table).collect();
    facts["blocks"] = structure::blocks(design).into();
    facts["links"] = structure::links(design.top()).into();
    facts["bench"] = bench;
    vectors.describe(&mut facts["bench"]);
    facts["state"] = json!({
        "magic": state::MAGIC,
        "signature": signature,
        "checksum_start": state::CHECKSUM_START,
        "checksum_factor": state::CHECKSUM_FACTOR,
    });

    let mut files = Files::from([(format!("testbench/{name}_vectors.hex"), vectors.text)]);
    let mut templates = vec![
        (format!("{name}.core"), "fusesoc.core".to_owned()),
        (format!("{name}.md"), format!("{family}/datasheet.md")),
        (format!("{name}.sdc"), "constraints.sdc".to_owned()),
        (format!("driver/{name}_registers.h"), format!("{family}/registers.h")),
        (format!("driver/{name}_driver.h"), format!("{family}/driver.h")),
        (format!("driver/{name}_driver.c"), format!("{family}/driver.c")),
        (format!("testbench/{name}_tb.v"), format!("{family}/testbench.v")),
    ];
    if let Some(model) = model {
        let images = Image::all(&layouts, &model.tables)?;
        files.extend(images.iter().map(|image| (image.path(name), image.to_hex())));
        let words = state::saved(signature, &images);
        // Classes that the training data lacked go by their numbers.
        let unnamed = (model.class_names.len()..classes).map(|class| class.to_string());
        facts["model"] = json!({
            "class_names": model.class_names.iter().cloned().chain(unnamed).collect::<Value>(),
            "pixel_range": model.pixel_range.map(|(low, high)| [low, high].map(|v| format!("{v:?}"))),
            "words": words.len(),
            "lines": state::c_lines(&words),
        });
        templates.push((format!("model/{name}_model.h"), "model.h".to_owned()));
        templates.push((format!("model/{name}_model.c"), "model.c".to_owned()));
    }
    files.extend(render(&facts, templates)?);
    Ok(files)
}

fn render(
    facts: &Value,
    files: impl IntoIterator<Item = (String, impl AsRef<str>)>,
) -> Result<Files> {
    let renderer = Renderer::new(facts)?;
    files
        .into_iter()
        .map(|(path, template)| Ok((path, renderer.render(template.as_ref())?)))
        .collect()
}
