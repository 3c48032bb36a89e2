//! The whole core over its buses, and the checks themselves.

mod axi_rules;
mod cla;
mod detection;
mod driver;
mod hostile_host;
mod regression;

use std::sync::LazyLock;

use htm_config::{Config, ZetaConfig};
use htm_cosim::{BuildOptions, Core, RunOptions};
use htm_data::{Dataset, Sdigit};
use htm_model::ZetaModel;

/// `tiny`, cut down so that Verilator builds it quickly.
fn config_with(changes: &[&str]) -> Config {
    let small = [
        "image.width=8",
        "image.height=8",
        "classes=3",
        "levels.0.window.size=4",
        "levels.0.window.stride=3",
        "levels.0.training_images=4",
        "levels.0.columns.capacity=8",
        "levels.0.columns.threshold=10",
        "levels.0.groups.count=4",
        "levels.0.groups.max_size=2",
        "top.capacity=10",
        "top.epochs=2",
    ];
    let overrides: Vec<_> = small.iter().chain(changes).map(|&change| change.to_owned()).collect();
    Config::load("tiny", &overrides).unwrap()
}

fn zeta(config: &Config) -> &ZetaConfig {
    config.zeta().unwrap()
}

static SIMULATED: LazyLock<Core> =
    LazyLock::new(|| Core::build(&config_with(&[]), &BuildOptions::default()).unwrap());

static DIGITS: LazyLock<Dataset> = LazyLock::new(|| Sdigit::new(8, 8, 3).train(9, 1).unwrap());

fn images() -> Vec<&'static [u8]> {
    DIGITS.images().collect()
}

fn labels() -> &'static [u16] {
    DIGITS.labels().unwrap()
}

fn trained_model(config: &Config) -> ZetaModel {
    let mut model = ZetaModel::new(zeta(config)).unwrap();
    model.train(&images(), labels(), |_| {}).unwrap();
    model
}

fn pausing() -> RunOptions {
    RunOptions { seed: 1, pauses: true, ..RunOptions::default() }
}
