//! The CSV file with one row for each classified image.

use std::borrow::Cow;

use anyhow::Result;
use htm_config::ZetaConfig;

use crate::args::TestSet;
use crate::testing::Prediction;

pub const HEADER_START: &str = "image,prediction,label,";

/// The rows are in the order of the data file, and `image` counts its images from 1.
pub fn to_csv(config: &ZetaConfig, set: &TestSet, predictions: &[Prediction]) -> Result<Vec<u8>> {
    let (names, labels) = (set.images.class_names(), set.images.labels().ok());
    let name = |class: usize| names.get(class).map_or(String::new(), |name| as_text(name).into());
    let certain = f64::from((1u32 << config.normalizer.bits) - 1);

    let mut csv = csv::Writer::from_writer(Vec::new());
    let beliefs = names.iter().map(|name| format!("belief_{name}"));
    let files = set.images.files();
    let header = ["image", "prediction", "label"].map(String::from).into_iter().chain(beliefs);
    csv.write_record(header.chain(files.first().map(|_| "file".to_owned())))?;
    let mut order: Vec<_> = (0..predictions.len()).collect();
    order.sort_by_key(|&index| set.positions[index]);
    for index in order {
        let Prediction { class, beliefs } = &predictions[index];
        let label = labels.map_or(String::new(), |labels| name(labels[index].into()));
        let beliefs = beliefs.iter().take(names.len());
        let beliefs = beliefs.map(|&belief| format!("{:.5}", f64::from(belief) / certain));
        let image = (set.positions[index] + 1).to_string();
        let file = files.get(index).map(|file| as_text(file).into());
        csv.write_record([image, name(*class), label].into_iter().chain(beliefs).chain(file))?;
    }
    Ok(csv.into_inner()?)
}

/// Keeps a spreadsheet from running a class name as a formula.
pub fn as_text(name: &str) -> Cow<'_, str> {
    let is_formula = name.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !name.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{name}").into() } else { name.into() }
}
