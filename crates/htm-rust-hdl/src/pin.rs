//! Carries values of any width between rust_hdl's signals and the netlist simulator's ports.

use netlist_sim::{PortId, Simulator};
use rust_hdl::prelude::*;

const WORD: usize = u64::BITS as usize;

pub(crate) trait Input: Block + Atom {
    fn drive(&self, simulator: &mut Simulator, port: PortId);
}

pub(crate) trait Output: Block + Atom {
    fn follow(&mut self, simulator: &Simulator, port: PortId);
}

impl Input for Signal<In, Bit> {
    fn drive(&self, simulator: &mut Simulator, port: PortId) {
        simulator.set(port, self.val().into());
    }
}

impl Output for Signal<Out, Bit> {
    fn follow(&mut self, simulator: &Simulator, port: PortId) {
        self.next = simulator.get(port) == 1;
    }
}

impl<const N: usize> Input for Signal<In, Bits<N>> {
    fn drive(&self, simulator: &mut Simulator, port: PortId) {
        let (value, mut words) = (self.val(), vec![0; N.div_ceil(WORD)]);
        (0..N).for_each(|bit| words[bit / WORD] |= u64::from(value.get_bit(bit)) << (bit % WORD));
        simulator.set_words(port, &words);
    }
}

impl<const N: usize> Output for Signal<Out, Bits<N>> {
    fn follow(&mut self, simulator: &Simulator, port: PortId) {
        let mut words = vec![0; N.div_ceil(WORD)];
        simulator.get_words(port, &mut words);
        let ones = (0..N).filter(|bit| words[bit / WORD] >> (bit % WORD) & 1 == 1);
        self.next = ones.fold(Bits::default(), |value, bit| value.replace_bit(bit, true));
    }
}
