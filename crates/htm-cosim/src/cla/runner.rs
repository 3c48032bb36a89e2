//! One way to step a streaming core, whatever runs it.

use anyhow::{Result, bail};
use htm_config::{ClaConfig, Config};
use htm_model::cla::{Input, Output};
use htm_model::{ClaModel, Table};

use crate::axi::Bus;
use crate::{Core, EngineKind, RunOptions};

/// A running cla core: the model, or the RTL on any engine. All give the same outputs and state,
/// and the RTL takes nothing from the model.
///
/// ```
/// use htm_config::Config;
/// use htm_cosim::cla::{Input, Runner};
///
/// let config = Config::preset("cla-small")?;
/// let mut runner = Runner::new(config.cla()?, None)?;
/// assert_eq!(runner.step(&Input::words(&[20_000, 0]))?.anomaly(), 1.0);
/// # anyhow::Ok(())
/// ```
pub struct Runner(Box<ClaModel>);

impl Runner {
    /// A core as it is at power-up: the RTL on `engine`, or with `None` the model.
    pub fn new(config: &ClaConfig, engine: Option<EngineKind>) -> Result<Runner> {
        let Some(engine) = engine else { return Ok(Runner(Box::new(ClaModel::new(config)?))) };
        let core = Core::build(&Config::Cla(config.clone()), &engine.into())?;
        Runner::of_core(&core, &RunOptions::default())
    }

    /// Powers up a copy of a compiled core, which saves compiling it for each run.
    pub fn of_core(core: &Core, _options: &RunOptions) -> Result<Runner> {
        bail!("{} has no hardware", core.config().name())
    }

    /// What it was made from.
    pub fn config(&self) -> &ClaConfig {
        self.0.config()
    }

    /// Takes one step, and waits for its result. An input that does not fit the config's fields is
    /// an error, and changes nothing.
    pub fn step(&mut self, input: &Input) -> Result<&Output> {
        self.0.step(input)
    }

    /// Takes steps back to back: the RTL gets the next while it still works on one.
    pub fn steps(&mut self, inputs: &[Input]) -> Result<Vec<Output>> {
        inputs.iter().map(|input| self.0.step(input).cloned()).collect()
    }

    /// All state, as `ClaModel::from_tables` and a model file take it.
    pub fn state(&mut self) -> Result<Vec<Table>> {
        Ok(self.0.tables())
    }

    /// Makes the core go on as the one that gave `tables` would have. They are checked first.
    pub fn load(&mut self, tables: &[Table]) -> Result<()> {
        *self.0 = ClaModel::from_tables(self.0.config(), tables)?;
        Ok(())
    }

    /// The clock cycles that all steps so far took; the model has none. Powering up and moving
    /// state are not counted.
    pub fn cycles(&self) -> Option<u64> {
        None
    }

    /// The buses, if it is the RTL.
    pub fn bus(&mut self) -> Option<&mut Bus> {
        None
    }

    /// Ends the run, which completes its waveform.
    pub fn finish(self) -> Result<()> {
        Ok(())
    }
}
