//! The core that an experiment runs on.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use htm_config::ClaConfig;
use htm_cosim::EngineKind;
use htm_cosim::cla::{Input, Output, Runner};
use htm_model::ClaModel;

/// What runs the core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    /// The reference model.
    #[default]
    Model,
    /// The hardware, in the netlist simulator.
    Sim,
    /// The Verilog, under Verilator.
    Verilator,
}

/// The work that cores have done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Steps of the core.
    pub steps: u64,
    /// Their clock cycles; 0 on the model.
    pub cycles: u64,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        self.steps += other.steps;
        self.cycles += other.cycles;
    }
}

/// A running core. On an RTL engine the answers are the hardware's, and the model runs beside it
/// only to turn any difference into an error.
pub struct Subject {
    runner: Runner,
    witness: Option<ClaModel>,
    steps: u64,
}

impl Subject {
    /// A core as it is at power-up.
    pub fn new(config: &ClaConfig, engine: Engine) -> Result<Subject> {
        let rtl = match engine {
            Engine::Model => None,
            Engine::Sim => Some(EngineKind::Simulator),
            Engine::Verilator => Some(EngineKind::Verilator),
        };
        let witness = rtl.map(|_| ClaModel::new(config)).transpose()?;
        Ok(Subject { runner: Runner::new(config, rtl)?, witness, steps: 0 })
    }

    /// What it was made from.
    pub fn config(&self) -> &ClaConfig {
        self.runner.config()
    }

    /// Takes one step.
    pub fn step(&mut self, input: &Input) -> Result<&Output> {
        let output = self.runner.step(input)?;
        if let Some(witness) = &mut self.witness {
            let (step, expected) = (self.steps, witness.step(input)?);
            ensure!(
                output == expected,
                "mismatch in step {step}: the hardware gave {output:?}, and the model {expected:?}"
            );
        }
        self.steps += 1;
        Ok(output)
    }

    /// Ends the run. The hardware must have learned exactly what the model has.
    pub fn finish(mut self) -> Result<Work> {
        let work = Work { steps: self.steps, cycles: self.runner.cycles().unwrap_or(0) };
        if let Some(witness) = &self.witness {
            let (state, expected) = (self.runner.state()?, witness.tables());
            ensure!(state.len() == expected.len(), "mismatch in the number of tables");
            for (table, expected) in state.iter().zip(&expected) {
                ensure!(table == expected, "mismatch in table {}", expected.name);
            }
        }
        self.runner.finish()?;
        Ok(work)
    }
}
