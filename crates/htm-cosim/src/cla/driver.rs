//! Steps a core over the buses. Every answer here comes from the RTL.

use anyhow::Result;
use htm_model::Table;
use htm_model::cla::{Input, Output};
use htm_packets::step_packet;

use super::{Driver, RUN};
use crate::Fault;

impl Driver {
    /// Makes the core ready for steps. It waits for a fresh core to fill its memories.
    pub fn start(&mut self) -> Result<()> {
        self.enter(RUN)?;
        self.bus.place.sample = Some(0);
        self.wait_until_done()
    }

    /// Sends steps back to back, and gives their results. [`Driver::start`] must come first. If
    /// one of the inputs does not fit the config, none is sent.
    pub fn steps(&mut self, inputs: &[Input]) -> Result<Vec<Output>> {
        let packets = inputs.iter().map(|input| step_packet(&self.config, input));
        let mut unsent = packets.collect::<Result<Vec<_>>>()?.into_iter();
        let mut outputs = Vec::with_capacity(inputs.len());
        for _ in inputs {
            let refused = || Fault::Protocol("a sound step was answered as malformed".into());
            outputs.push(self.exchange(&mut unsent)?.ok_or_else(|| self.bus.mismatch(refused()))?);
            self.bus.place.sample = self.bus.place.sample.map(|sample| sample + 1);
        }
        Ok(outputs)
    }

    /// Goes idle and reads out the state, as `ClaModel::from_tables` takes it.
    pub fn read_state(&mut self) -> Result<Vec<Table>> {
        self.read_tables()
    }
}
