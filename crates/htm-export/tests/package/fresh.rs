//! `rtl/` is what htmgen generates now.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use htm_config::Config;
use htm_export::{Options, Package};

#[test]
fn rtl_tiny_is_fresh() -> Result<()> {
    is_fresh("tiny")
}

#[test]
fn rtl_cla_small_is_fresh() -> Result<()> {
    is_fresh("cla-small")
}

fn is_fresh(preset: &str) -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rtl").join(preset);
    let config = Config::preset(preset)?;
    let package = Package::new(&config, &Options::default())?;
    let is_shown = |path: &str| {
        !path.contains('/') && [".v", ".md", ".config.json"].iter().any(|end| path.ends_with(end))
    };
    let wanted: BTreeMap<_, _> = package.files().filter(|(path, _)| is_shown(path)).collect();

    let rewrites = env::var_os("HTMGEN_UPDATE_RTL").is_some_and(|value| value == "1");
    if rewrites {
        fs::create_dir_all(&folder)?;
        wanted.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))?;
    }
    let mut stale = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        match name.starts_with(config.name())
            && is_shown(&name)
            && !wanted.contains_key(name.as_str())
        {
            true if rewrites => fs::remove_file(folder.join(name))?,
            true => stale.push(name),
            false => {}
        }
    }
    for (path, text) in wanted {
        if fs::read_to_string(folder.join(path)).ok().as_deref() != Some(text) {
            stale.push(path.to_owned());
        }
    }
    assert!(
        stale.is_empty(),
        "run `HTMGEN_UPDATE_RTL=1 cargo test -p htm-export fresh`: {stale:?}"
    );
    Ok(())
}
