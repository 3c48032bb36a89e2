//! A user's design: a core, a port that picks its phase, and a register that shows the last class.

use anyhow::Result;
use htm_rust_hdl::{Address, Config, HtmCore, Variant, registers};
use rust_hdl::prelude::*;

#[derive(LogicBlock)]
pub struct Reader<const IN: usize, const OUT: usize> {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,

    /// A value for the PHASE register, which the core answers some cycles after it is taken.
    pub phase: Signal<In, Bits<32>>,
    pub phase_valid: Signal<In, Bit>,
    pub phase_ready: Signal<Out, Bit>,
    pub phase_answered: Signal<Out, Bit>,
    pub phase_refused: Signal<Out, Bit>,

    pub pixels: Signal<In, Bits<IN>>,
    pub pixels_last: Signal<In, Bit>,
    pub pixels_valid: Signal<In, Bit>,
    pub pixels_ready: Signal<Out, Bit>,

    /// The class of the last image.
    pub digit: Signal<Out, Bits<8>>,
    /// The result packets, as they pass.
    pub result: Signal<Out, Bits<OUT>>,
    pub result_last: Signal<Out, Bit>,
    pub result_valid: Signal<Out, Bit>,

    htm: HtmCore<IN, OUT>,
    phase_register: Constant<Address>,
    in_packet: DFF<Bit>,
    shown: DFF<Bits<8>>,
}

impl<const IN: usize, const OUT: usize> Reader<IN, OUT> {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            clock: Default::default(),
            reset: Default::default(),
            phase: Default::default(),
            phase_valid: Default::default(),
            phase_ready: Default::default(),
            phase_answered: Default::default(),
            phase_refused: Default::default(),
            pixels: Default::default(),
            pixels_last: Default::default(),
            pixels_valid: Default::default(),
            pixels_ready: Default::default(),
            digit: Default::default(),
            result: Default::default(),
            result_last: Default::default(),
            result_valid: Default::default(),
            htm: HtmCore::new(config, Variant::Learning)?,
            phase_register: Constant::new(registers::PHASE.offset.to_bits()),
            in_packet: Default::default(),
            shown: Default::default(),
        })
    }
}

impl<const IN: usize, const OUT: usize> Logic for Reader<IN, OUT> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_packet, shown);
        self.htm.aclk.next = self.clock.val();
        self.htm.aresetn.next = !self.reset.val();

        self.htm.s_axil_awaddr.next = self.phase_register.val();
        self.htm.s_axil_awvalid.next = self.phase_valid.val();
        self.htm.s_axil_wdata.next = self.phase.val();
        self.htm.s_axil_wstrb.next = 15.into();
        self.htm.s_axil_wvalid.next = self.phase_valid.val();
        self.htm.s_axil_bready.next = true;
        // The core takes an address and its data in the same cycle.
        self.phase_ready.next = self.htm.s_axil_awready.val();
        self.phase_answered.next = self.htm.s_axil_bvalid.val();
        self.phase_refused.next = self.htm.s_axil_bresp.val().any();
        self.htm.s_axil_araddr.next = 0.into();
        self.htm.s_axil_arvalid.next = false;
        self.htm.s_axil_rready.next = true;

        self.htm.s_axis_tdata.next = self.pixels.val();
        self.htm.s_axis_tlast.next = self.pixels_last.val();
        self.htm.s_axis_tvalid.next = self.pixels_valid.val();
        self.pixels_ready.next = self.htm.s_axis_tready.val();

        self.htm.m_axis_tready.next = true;
        self.result.next = self.htm.m_axis_tdata.val();
        self.result_last.next = self.htm.m_axis_tlast.val();
        self.result_valid.next = self.htm.m_axis_tvalid.val();
        self.digit.next = self.shown.q.val();
        if self.reset.val() {
            self.in_packet.d.next = false;
        } else if self.htm.m_axis_tvalid.val() {
            self.in_packet.d.next = !self.htm.m_axis_tlast.val();
            if !self.in_packet.q.val() {
                self.shown.d.next = self.htm.m_axis_tdata.val().get_bits::<8>(0);
            }
        }
    }
}
