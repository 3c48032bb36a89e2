//! What is particular to a zeta core's package.

mod interface;
mod vectors;

use anyhow::Result;
use htm_blocks::Variant;
use htm_blocks::zeta::Sizes;
use htm_config::ZetaConfig;
use htm_model::ModelFile;

use crate::contents::Particulars;

pub(crate) fn particulars(
    config: &ZetaConfig,
    variant: Variant,
    model: Option<&ModelFile>,
) -> Result<Particulars> {
    let sizes = Sizes::new(config, variant);
    let (vectors, bench) =
        vectors::bench(&sizes, model.map(ModelFile::zeta).transpose()?.as_ref())?;
    let (layouts, core) = (sizes.state_tables(), interface::describe(&sizes));
    Ok(Particulars { layouts, classes: config.classes, core, vectors, bench })
}
