//! Which models a core takes.

use anyhow::Result;
use htm_export::{Options, Package, Variant};

use crate::support::{Folder, options, small, trained};

#[test]
fn a_model_of_another_core_is_refused_by_key() -> Result<()> {
    let model = trained(&small(&[])?)?;
    for change in ["classes=4", "levels.0.columns.threshold=19", "top.epochs=2", "image.width=9"] {
        let options = options(Variant::InferenceOnly, Some(&model));
        let message = Package::new(&small(&[change])?, &options).unwrap_err().to_string();
        let (key, value) = change.split_once('=').unwrap();
        assert!(message.contains(&format!("{key} is ")), "{message}");
        assert!(message.contains(&format!("and {value} in the config")), "{message}");
    }
    let block = Options { block: Some("pcw".into()), model: Some(&model), ..Options::default() };
    assert!(Package::new(&model.config, &block).is_err());
    Ok(())
}

/// States that the C driver saved must load into the same core from any later htmgen.
#[test]
fn the_signature_of_saved_states_is_fixed() -> Result<()> {
    let folder = Folder::with(&small(&[])?, &Options::default())?;
    let header = folder.read("driver/little_driver.h")?;
    let line = header.lines().find(|line| line.starts_with("#define LITTLE_STATE_SIGNATURE"));
    assert_eq!(line, Some("#define LITTLE_STATE_SIGNATURE UINT32_C(0x84748d7a)"));
    Ok(())
}
