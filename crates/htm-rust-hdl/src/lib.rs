//! An HTM core as a block of your own rust_hdl design.
//!
//! In rust_hdl's simulator, [`HtmCore`] runs the core's netlist. In `generate_verilog`, it brings
//! the Verilog that `htmgen generate` writes. `examples/reader` is a whole design.
//!
//! ```
//! use htm_rust_hdl::{Config, HtmCore, Variant};
//!
//! let config = Config::preset("tiny")?;
//! assert!(HtmCore::<32, 32>::new(&config, Variant::Learning).is_ok());
//! assert!(HtmCore::<64, 32>::new(&config, Variant::Learning).is_err());
//! # anyhow::Ok(())
//! ```

mod pin;

use anyhow::{Context, Result, ensure};
pub use htm_blocks::Variant;
use htm_blocks::bus::register_map::ADDRESS_BITS;
pub use htm_blocks::zeta::{packets, registers};
pub use htm_config::Config;
use netlist::Design;
use netlist_sim::{PortId, Simulator};
use rust_hdl::prelude::*;

use crate::pin::{Input, Output};

/// The packets and registers of a streaming core; those at the top are an image classifier's.
pub mod cla {
    pub use htm_blocks::cla::{packets, registers};
}

/// A byte address on the AXI4-Lite port.
pub type Address = Bits<{ ADDRESS_BITS as usize }>;

/// Declares the block from one list of its ports.
macro_rules! core_block {
    (inputs { $($input:ident: $input_type:ty,)* } outputs { $($output:ident: $output_type:ty,)* }) => {
        /// A core whose `s_axis_tdata` has `IN` bits and whose `m_axis_tdata` has `OUT` bits.
        ///
        /// The ports have the names and meanings that the core's datasheet gives them. Hold
        /// `aresetn` low for a clock edge first: the core powers up with arbitrary contents.
        pub struct HtmCore<const IN: usize, const OUT: usize> {
            /// The clock.
            pub aclk: Signal<In, Clock>,
            $(#[doc = "An input."] pub $input: Signal<In, $input_type>,)*
            $(#[doc = "An output."] pub $output: Signal<Out, $output_type>,)*
            inside: Inside,
        }

        const INPUTS: &[&str] = &[$(stringify!($input)),*];
        const OUTPUTS: &[&str] = &[$(stringify!($output)),*];

        impl<const IN: usize, const OUT: usize> HtmCore<IN, OUT> {
            fn around(inside: Inside) -> Self {
                let aclk = Signal::default();
                Self { aclk, $($input: Signal::default(),)* $($output: Signal::default(),)* inside }
            }

            fn parts(&mut self) -> Parts<'_, { INPUTS.len() }, { OUTPUTS.len() }> {
                ([$(&mut self.$input),*], [$(&mut self.$output),*], &mut self.inside)
            }

            fn signals(&self) -> impl Iterator<Item = (&'static str, &dyn Block)> {
                let signals: [(_, &dyn Block); _] = [
                    (netlist::CLOCK, &self.aclk),
                    $((stringify!($input), &self.$input),)*
                    $((stringify!($output), &self.$output),)*
                ];
                signals.into_iter()
            }
        }
    };
}

type Parts<'a, const I: usize, const O: usize> =
    ([&'a mut dyn Input; I], [&'a mut dyn Output; O], &'a mut Inside);

core_block! {
    inputs {
        aresetn: Bit,
        s_axis_tvalid: Bit,
        s_axis_tdata: Bits<IN>,
        s_axis_tlast: Bit,
        m_axis_tready: Bit,
        s_axil_awvalid: Bit,
        s_axil_awaddr: Address,
        s_axil_wvalid: Bit,
        s_axil_wdata: Bits<32>,
        s_axil_wstrb: Bits<4>,
        s_axil_bready: Bit,
        s_axil_arvalid: Bit,
        s_axil_araddr: Address,
        s_axil_rready: Bit,
    }
    outputs {
        s_axis_tready: Bit,
        m_axis_tvalid: Bit,
        m_axis_tdata: Bits<OUT>,
        m_axis_tlast: Bit,
        s_axil_awready: Bit,
        s_axil_wready: Bit,
        s_axil_bvalid: Bit,
        s_axil_bresp: Bits<2>,
        s_axil_arready: Bit,
        s_axil_rvalid: Bit,
        s_axil_rdata: Bits<32>,
        s_axil_rresp: Bits<2>,
        irq: Bit,
    }
}

struct Inside {
    simulator: Simulator,
    inputs: Vec<PortId>,
    outputs: Vec<PortId>,
    verilog: BlackBox,
}

impl<const IN: usize, const OUT: usize> HtmCore<IN, OUT> {
    /// Fails if `IN` and `OUT` are not the widths of the config's streams.
    pub fn new(config: &Config, variant: Variant) -> Result<Self> {
        let design = htm_blocks::core_design(config, variant)?;
        let [input, output] = match config {
            Config::Zeta(zeta) => [zeta.bus.pixels_per_beat, zeta.bus.result_bytes_per_beat],
            Config::Cla(cla) => [cla.bus.input_bytes_per_beat, cla.bus.result_bytes_per_beat],
        }
        .map(|bytes| 8 * bytes);
        ensure!(
            (IN, OUT) == (input, output),
            "the config's bus needs HtmCore<{input}, {output}>, not HtmCore<{IN}, {OUT}>"
        );
        let mut simulator = Simulator::new(design.top())?;
        simulator.randomize(config.id().into());
        let find = |names: &[&str]| -> Result<Vec<_>> {
            let port =
                |name: &&str| simulator.port(name).with_context(|| format!("no port {name}"));
            names.iter().map(port).collect()
        };
        let (inputs, outputs) = (find(INPUTS)?, find(OUTPUTS)?);
        let verilog = black_box(&design, &format!("{:08X}_{variant:?}", config.id()))?;
        Ok(Self::around(Inside { simulator, inputs, outputs, verilog }))
    }
}

/// rust_hdl writes this once for each instance, so a guard keeps copies of one core from clashing.
/// Different cores of one name still clash, as they must.
fn black_box(design: &Design, identity: &str) -> Result<BlackBox> {
    let name = design.full_name(design.top());
    let modules: String = netlist_verilog::emit(design)?.into_iter().map(|f| f.text).collect();
    let guard = format!("HTMGEN_{name}_{identity}");
    Ok(BlackBox { code: format!("\n`ifndef {guard}\n`define {guard}\n{modules}`endif\n"), name })
}

impl<const IN: usize, const OUT: usize> Logic for HtmCore<IN, OUT> {
    /// Every output of the core comes from its registers, so it acts as one large flip-flop.
    fn update(&mut self) {
        if self.aclk.pos_edge() {
            let (inputs, outputs, inside) = self.parts();
            for (signal, &port) in inputs.into_iter().zip(&inside.inputs) {
                signal.drive(&mut inside.simulator, port);
            }
            inside.simulator.tick();
            for (signal, &port) in outputs.into_iter().zip(&inside.outputs) {
                signal.follow(&inside.simulator, port);
            }
        }
    }

    fn connect(&mut self) {
        self.parts().1.into_iter().for_each(|output| output.connect());
    }

    fn hdl(&self) -> Verilog {
        Verilog::Blackbox(self.inside.verilog.clone())
    }
}

impl<const IN: usize, const OUT: usize> Block for HtmCore<IN, OUT> {
    fn connect_all(&mut self) {
        self.connect();
    }

    fn update_all(&mut self) {
        self.update();
        self.aclk.update_all();
        let (inputs, outputs, _) = self.parts();
        inputs.into_iter().for_each(|input| input.update_all());
        outputs.into_iter().for_each(|output| output.update_all());
    }

    fn has_changed(&self) -> bool {
        self.signals().any(|(_, signal)| signal.has_changed())
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_start_scope(name, self);
        self.signals().for_each(|(name, signal)| signal.accept(name, probe));
        probe.visit_end_scope(name, self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_has_the_cores_ports_and_no_input_reaches_an_output_unclocked() -> Result<()> {
        use Variant::*;
        for (preset, variant) in
            [("tiny", Learning), ("tiny", InferenceOnly), ("cla-small", Learning)]
        {
            let config = Config::preset(preset)?;
            let mut core = HtmCore::<32, 32>::new(&config, variant)?;
            let (inputs, outputs, inside) = core.parts();
            let widths = inputs.iter().map(|s| s.bits()).chain(outputs.iter().map(|s| s.bits()));
            let ports = inside.inputs.iter().chain(&inside.outputs);
            assert!(widths.eq(ports.map(|port| inside.simulator.ports()[port.0].bits)));
            assert_eq!(INPUTS.len() + OUTPUTS.len(), inside.simulator.ports().len());

            let design = htm_blocks::core_design(&config, variant)?;
            for (port, inputs) in design.top().ports.iter().zip(&design.top().combinational_inputs)
            {
                let is_input = port.direction == netlist::Direction::Input;
                assert!(is_input || inputs.is_empty(), "{}", port.name);
            }
        }
        Ok(())
    }
}
