//! One way to step a streaming core, whatever runs it.

use std::slice;

use anyhow::Result;
use htm_config::{ClaConfig, Config};
use htm_model::cla::{Input, Output};
use htm_model::{ClaModel, Table};

use super::Driver;
use super::family::compare;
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
pub struct Runner(Inner);

enum Inner {
    Model(Box<ClaModel>),
    Rtl(Box<Rtl>),
}

struct Rtl {
    driver: Driver,
    /// The model that each result must equal, if the run is checked.
    witness: Option<ClaModel>,
    last: Output,
    steps: usize,
    cycles: u64,
}

impl Runner {
    /// A core as it is at power-up: the RTL on `engine`, or with `None` the model.
    pub fn new(config: &ClaConfig, engine: Option<EngineKind>) -> Result<Runner> {
        let Some(engine) = engine else {
            return Ok(Runner(Inner::Model(Box::new(ClaModel::new(config)?))));
        };
        let core = Core::build(&Config::Cla(config.clone()), &engine.into())?;
        Runner::of_core(&core, &RunOptions::default())
    }

    /// Powers up a copy of a compiled core, which saves compiling it for each run.
    pub fn of_core(core: &Core, options: &RunOptions) -> Result<Runner> {
        Rtl::start(core, options, None)
    }

    /// The same, with the model run beside it: a result that differs is a
    /// [`Mismatch`](crate::Mismatch).
    pub fn checked(core: &Core, options: &RunOptions) -> Result<Runner> {
        Rtl::start(core, options, Some(ClaModel::new(core.config().cla()?)?))
    }

    /// What it was made from.
    pub fn config(&self) -> &ClaConfig {
        match &self.0 {
            Inner::Model(model) => model.config(),
            Inner::Rtl(rtl) => &rtl.driver.config,
        }
    }

    /// Takes one step, and waits for its result. An input that does not fit the config's fields is
    /// an error, and changes nothing.
    pub fn step(&mut self, input: &Input) -> Result<&Output> {
        match &mut self.0 {
            Inner::Model(model) => model.step(input),
            Inner::Rtl(rtl) => {
                rtl.last = rtl.steps(slice::from_ref(input))?.remove(0);
                Ok(&rtl.last)
            }
        }
    }

    /// Takes steps back to back: the RTL is offered the next while it still works on one. If any
    /// input does not fit, none is taken.
    pub fn steps(&mut self, inputs: &[Input]) -> Result<Vec<Output>> {
        match &mut self.0 {
            Inner::Model(model) => {
                inputs.iter().try_for_each(|input| input.check(model.config()))?;
                inputs.iter().map(|input| model.step(input).cloned()).collect()
            }
            Inner::Rtl(rtl) => rtl.steps(inputs),
        }
    }

    /// All state, as `ClaModel::from_tables` and a model file take it.
    pub fn state(&mut self) -> Result<Vec<Table>> {
        match &mut self.0 {
            Inner::Model(model) => Ok(model.tables()),
            Inner::Rtl(rtl) => {
                let tables = rtl.driver.read_state()?;
                rtl.driver.start().map(|()| tables)
            }
        }
    }

    /// Makes the core go on as the one that gave `tables` would have. They are checked first.
    pub fn load(&mut self, tables: &[Table]) -> Result<()> {
        let loaded = ClaModel::from_tables(self.config(), tables)?;
        match &mut self.0 {
            Inner::Model(model) => **model = loaded,
            Inner::Rtl(rtl) => {
                rtl.witness = rtl.witness.is_some().then_some(loaded);
                rtl.driver.load(tables)?;
                rtl.driver.start()?;
            }
        }
        Ok(())
    }

    /// The clock cycles that all steps so far took; the model has none. Powering up and moving
    /// state are not counted.
    pub fn cycles(&self) -> Option<u64> {
        match &self.0 {
            Inner::Model(_) => None,
            Inner::Rtl(rtl) => Some(rtl.cycles),
        }
    }

    /// The buses, if it is the RTL.
    pub fn bus(&mut self) -> Option<&mut Bus> {
        match &mut self.0 {
            Inner::Model(_) => None,
            Inner::Rtl(rtl) => Some(&mut rtl.driver.bus),
        }
    }

    /// Ends the run, which completes its waveform.
    pub fn finish(self) -> Result<()> {
        match self.0 {
            Inner::Model(_) => Ok(()),
            Inner::Rtl(rtl) => rtl.driver.finish().map(drop),
        }
    }
}

impl Rtl {
    fn start(core: &Core, options: &RunOptions, witness: Option<ClaModel>) -> Result<Runner> {
        let mut driver = Driver::new(core, options)?;
        driver.start()?;
        let rtl = Rtl { driver, witness, last: Output::default(), steps: 0, cycles: 0 };
        Ok(Runner(Inner::Rtl(Box::new(rtl))))
    }

    fn steps(&mut self, inputs: &[Input]) -> Result<Vec<Output>> {
        let start = self.driver.bus.cycle();
        self.driver.bus.place.sample = Some(self.steps);
        let outputs = self.driver.steps(inputs)?;
        let bus = &mut self.driver.bus;
        self.cycles += bus.cycle() - start;
        for (input, output) in inputs.iter().zip(&outputs) {
            if let Some(model) = &mut self.witness {
                bus.place.sample = Some(self.steps);
                compare(model.step(input)?, output).map_err(|fault| bus.mismatch(fault))?;
            }
            self.steps += 1;
        }
        Ok(outputs)
    }
}
