//! Which files stand beside the Verilog, and the facts from which their templates are filled.

use anyhow::Result;
use htm_blocks::Variant;
use htm_blocks::zeta::Sizes;
use htm_config::Config;
use htm_model::ModelFile;
use netlist::Design;
use serde_json::{Value, json};

use crate::render::Renderer;
use crate::state::{self, Image};
use crate::vectors::Vectors;
use crate::{Files, compatible, interface, structure};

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
    let zeta = config.zeta()?;
    let (name, sizes) = (&zeta.name, Sizes::new(zeta, variant));
    let signature = compatible::signature(config);
    let vectors = Vectors::new(&sizes, model.map(ModelFile::zeta).transpose()?.as_ref())?;
    facts["id"] = config.id().into();
    facts["core"] = interface::describe(&sizes);
    facts["blocks"] = structure::blocks(design).into();
    facts["links"] = structure::links(design.top()).into();
    facts["bench"] = vectors.facts;
    facts["state"] = json!({
        "magic": state::MAGIC,
        "signature": signature,
        "checksum_start": state::CHECKSUM_START,
        "checksum_factor": state::CHECKSUM_FACTOR,
    });

    let mut files = Files::from([(format!("testbench/{name}_vectors.hex"), vectors.text)]);
    let mut templates = vec![
        (format!("{name}.core"), "fusesoc.core"),
        (format!("{name}.md"), "datasheet.md"),
        (format!("{name}.sdc"), "constraints.sdc"),
        (format!("driver/{name}_registers.h"), "registers.h"),
        (format!("driver/{name}_driver.h"), "driver.h"),
        (format!("driver/{name}_driver.c"), "driver.c"),
        (format!("testbench/{name}_tb.v"), "testbench.v"),
    ];
    if let Some(model) = model {
        let images = Image::all(&sizes, &model.tables)?;
        files.extend(images.iter().map(|image| (image.path(name), image.to_hex())));
        let words = state::saved(signature, &images);
        // Classes that the training data lacked go by their numbers.
        let unnamed = (model.class_names.len()..zeta.classes).map(|class| class.to_string());
        facts["model"] = json!({
            "class_names": model.class_names.iter().cloned().chain(unnamed).collect::<Value>(),
            "pixel_range": model.pixel_range.map(|(low, high)| [low, high].map(|v| format!("{v:?}"))),
            "words": words.len(),
            "lines": state::c_lines(&words),
        });
        templates.push((format!("model/{name}_model.h"), "model.h"));
        templates.push((format!("model/{name}_model.c"), "model.c"));
    }
    files.extend(render(&facts, templates)?);
    Ok(files)
}

fn render(facts: &Value, files: impl IntoIterator<Item = (String, &'static str)>) -> Result<Files> {
    let renderer = Renderer::new(facts)?;
    files.into_iter().map(|(path, template)| Ok((path, renderer.render(template)?))).collect()
}
