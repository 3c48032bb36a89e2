//! What the hosts of every core family share: phases, registers, learned state, and their checks.

mod driver;
mod register_checks;
mod scoreboard;

use anyhow::Result;
use htm_blocks::bus::register_map::Register;
use htm_blocks::bus::state_table::StateTable;
use htm_config::Config;
use htm_model::Table;

pub use driver::Driver;
pub use scoreboard::{Flaw, Scoreboard, check};

use crate::{Fault, Variant};

/// The words in PHASE that mean the same to every family.
pub(crate) const IDLE: u32 = 0;
pub(crate) const CLEAR: u32 = 2;

/// The config of a core family, and what is particular to that family's host.
pub trait Family: Clone {
    /// The reference model.
    type Model: Clone;
    /// A result packet.
    type Answer;

    /// Every register, by address.
    const REGISTERS: &[Register];
    /// The family's own fields of the PHASE register.
    const PHASE: Register;
    /// The same for STATUS.
    const STATUS: Register;
    /// The same for EVENTS.
    const EVENTS: Register;
    /// The same for IRQ_ENABLE.
    const IRQ_ENABLE: Register;

    /// The keys of `config`, if it is of this family.
    fn of(config: &Config) -> Result<&Self>;

    /// The tables behind the state port, in the order in which to write them.
    fn layouts(&self, variant: Variant) -> Vec<StateTable>;

    /// Several times the cycles that a working core can go without taking a beat.
    fn patience(&self) -> u64;

    /// What a mismatch calls the phase of this word in PHASE.
    fn phase_name(word: u32) -> String;

    /// Reads a result packet.
    fn decode(&self, packet: &[u8]) -> Result<Self::Answer, Fault>;

    /// Fails on the first field in which two results differ.
    fn compare(model: &Self::Answer, rtl: &Self::Answer) -> Result<(), Fault>;

    /// A model that has learned nothing.
    fn model(&self) -> Result<Self::Model>;

    /// A model with this learned state.
    fn model_of(&self, tables: &[Table]) -> Result<Self::Model>;

    /// A model's learned state.
    fn tables(model: &Self::Model) -> Vec<Table>;

    /// If `word` asks for a phase of the family's own that ends by itself, does its work.
    fn carry_out(_model: &mut Self::Model, _word: u32) -> bool {
        false
    }

    /// STATUS and the family's own registers, as a core at rest with this state shows them.
    fn shown(&self, model: &Self::Model) -> Vec<(Register, u32)>;
}
