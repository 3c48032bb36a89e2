//! What runs a core, seen from its ports.

mod lock_step;
mod simulated;
mod verilated;

use std::path::Path;

use anyhow::Result;
use netlist_sim::{Coverage, Simulator};

pub(crate) use lock_step::{LockStep, verilator_waveform};
pub(crate) use simulated::Simulated;
pub(crate) use verilated::{Verilated, VerilatedModel};

use crate::Fault;

macro_rules! pins {
    (inputs { $($input:ident $input_name:literal)* } outputs { $($output:ident $output_name:literal)* }) => {
        /// A port that a core of any family has. The clock is [`Engine::tick`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pin {
            $(#[doc = concat!("`", $input_name, "`")] $input,)*
            $(#[doc = concat!("`", $output_name, "`")] $output,)*
        }

        impl Pin {
            const ALL: &[Pin] = &[$(Pin::$input,)* $(Pin::$output,)*];
            const OUTPUTS: &[Pin] = &[$(Pin::$output,)*];

            /// Its name in Verilog.
            pub fn name(self) -> &'static str {
                [$($input_name,)* $($output_name,)*][self as usize]
            }
        }
    };
}

pins! {
    inputs {
        ResetN "aresetn"
        InValid "s_axis_tvalid" InData "s_axis_tdata" InLast "s_axis_tlast"
        OutReady "m_axis_tready"
        AwValid "s_axil_awvalid" AwAddr "s_axil_awaddr"
        WValid "s_axil_wvalid" WData "s_axil_wdata" WStrb "s_axil_wstrb"
        BReady "s_axil_bready"
        ArValid "s_axil_arvalid" ArAddr "s_axil_araddr"
        RReady "s_axil_rready"
    }
    outputs {
        InReady "s_axis_tready"
        OutValid "m_axis_tvalid" OutData "m_axis_tdata" OutLast "m_axis_tlast"
        AwReady "s_axil_awready"
        WReady "s_axil_wready"
        BValid "s_axil_bvalid" BResp "s_axil_bresp"
        ArReady "s_axil_arready"
        RValid "s_axil_rvalid" RData "s_axil_rdata" RResp "s_axil_rresp"
        Irq "irq"
    }
}

/// A running core. Its outputs depend on registers only, so they change at a tick alone.
pub trait Engine {
    /// A port's width.
    fn bits(&self, pin: Pin) -> usize;

    /// Drives an input, cutting `value` to its width.
    fn set(&mut self, pin: Pin, value: u64);

    /// Drives an input of any width, lowest word first.
    fn set_words(&mut self, pin: Pin, words: &[u64]);

    /// An output's lowest 64 bits.
    fn get(&self, pin: Pin) -> u64;

    /// An output of any width, lowest word first.
    fn get_words(&self, pin: Pin, words: &mut [u64]);

    /// One rising clock edge.
    fn tick(&mut self) -> Result<(), Fault>;

    /// Fills every register and memory with noise. The inputs must then be driven afresh.
    fn power_up(&mut self, seed: u64) -> Result<()>;

    /// Writes a VCD file from this cycle on.
    fn start_waveform(&mut self, path: &Path) -> Result<()>;

    /// The netlist simulator, if that alone runs the core.
    fn simulator(&mut self) -> Option<&mut Simulator> {
        None
    }

    /// Completes the waveform, and gives the coverage if it was counted.
    fn finish(self: Box<Self>) -> Result<Option<Coverage>>;
}
