//! What is particular to a cla core's package.

mod interface;
mod vectors;

use anyhow::Result;
use htm_blocks::cla::Sizes;
use htm_config::ClaConfig;
use htm_model::ModelFile;

use crate::contents::Particulars;

pub(crate) fn particulars(config: &ClaConfig, model: Option<&ModelFile>) -> Result<Particulars> {
    let sizes = Sizes::new(config);
    let (vectors, bench) = vectors::bench(&sizes, model.map(ModelFile::cla).transpose()?)?;
    let classes = config.classifier.map_or(0, |classifier| classifier.classes);
    let core = interface::describe(&sizes, model)?;
    Ok(Particulars { layouts: sizes.state_tables(), classes, core, vectors, bench })
}
