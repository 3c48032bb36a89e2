//! Sums and orderings on an FPGA's carry chains.

use super::Part;
use super::arithmetic::Arithmetic;
use super::gates::{Bit, Kind, ONE, ZERO, inverse};
use crate::packing::FpgaFamily;

/// The widest operands that Yosys leaves to plain LUTs.
pub(super) fn unchained_bits(family: FpgaFamily) -> usize {
    match family {
        FpgaFamily::Ice40 => 2,
        FpgaFamily::Ecp5 => 4,
    }
}

impl Arithmetic<'_> {
    pub fn chain_sum(&mut self, family: FpgaFamily, a: &[Bit], b: &[Bit], carry: Bit) -> Vec<Bit> {
        self.chain(family, None, a, b, carry).0
    }

    /// `a < b`, of operands whose significant bits are as `widths` says.
    ///
    /// Yosys subtracts the wider operand from the narrower. If that reverses the order, it needs a
    /// test for equality too. Between equal widths it decides by a hash, so the price is a mean.
    pub fn chain_less(
        &mut self,
        family: FpgaFamily,
        a: &[Bit],
        b: &[Bit],
        widths: [usize; 2],
    ) -> Bit {
        if widths[0] > widths[1] {
            let at_most = self.chain(family, None, b, &inverse(a), ONE).1;
            let differs = self.differs(a, b);
            return self.gates.and(at_most, differs);
        }
        let part = (widths[0] == widths[1]).then_some(Part::Compare);
        !self.chain(family, part, a, &inverse(b), ONE).1
    }

    /// The sum, and the carry out. `part` replaces what a link's carry counts as.
    fn chain(
        &mut self,
        family: FpgaFamily,
        part: Option<Part>,
        a: &[Bit],
        b: &[Bit],
        mut carry: Bit,
    ) -> (Vec<Bit>, Bit) {
        let link = |(&a, &b): (&Bit, &Bit)| {
            let inputs = [a.min(b), a.max(b), carry];
            if a.is_constant() && a == b {
                return std::mem::replace(&mut carry, a);
            }
            if carry.is_constant() && inputs[0] == carry {
                return inputs[1];
            }
            // An iCE40's carry is free, and its sum takes a LUT. An ECP5's link is one cell.
            let (carry_part, sum_part) = match family {
                FpgaFamily::Ice40 => (part, Some(Part::Link)),
                FpgaFamily::Ecp5 => (part.or(Some(Part::Link)), None),
            };
            carry = self.gates.shared(Kind::ChainCarry, carry_part, inputs);
            self.gates.shared(Kind::ChainSum, sum_part, [carry, ZERO, ZERO])
        };
        (a.iter().zip(b).map(link).collect(), carry)
    }
}
