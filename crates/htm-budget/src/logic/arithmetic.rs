//! Operators on one lane, built of the structures that Yosys builds them of.

use netlist::{BinaryOp, ReduceOp};

use super::chain::unchained_bits;
use super::gates::{Bit, Gates, Kind, ONE, Parts, ZERO, extended, inverse};
use super::{Fabric, Part};
use crate::packing::FpgaFamily;

/// The widest operand of an ECP5 multiplier.
const MULTIPLIER_BITS: usize = 18;

const ADDER: Parts = Parts(Part::AdderCarry, Part::AdderXor, Part::Mux);
const SUBTRACTOR: Parts = Parts(Part::SubtractorCarry, Part::SubtractorXor, Part::Mux);
const COMPARATOR: Parts = Parts(Part::Compare, Part::Compare, Part::Mux);
const DIFFERENCE: Parts = Parts(Part::DifferenceCarry, Part::DifferenceXor, Part::Mux);
const CARRY_SAVE: Parts = Parts(Part::SumCarry, Part::SumXor, Part::Mux);

pub(super) struct Arithmetic<'a> {
    pub gates: &'a mut Gates,
    pub fabric: Fabric,
    pub signed: bool,
}

impl Arithmetic<'_> {
    pub fn binary(&mut self, op: BinaryOp, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        self.gates.parts = Parts::PLAIN;
        let mut bitwise = |gate: fn(&mut Gates, Bit, Bit) -> Bit| {
            a.iter().zip(b).map(|(&a, &b)| gate(self.gates, a, b)).collect()
        };
        match op {
            BinaryOp::And => bitwise(Gates::and),
            BinaryOp::Or => bitwise(Gates::or),
            BinaryOp::Xor => bitwise(Gates::xor),
            BinaryOp::Add => self.add(ADDER, a, b, ZERO),
            BinaryOp::Sub => self.add(SUBTRACTOR, a, &inverse(b), ONE),
            BinaryOp::Mul => self.multiply(a, b),
            BinaryOp::AbsDiff => {
                let is_less = self.less(DIFFERENCE, a, b);
                let rise = self.add(DIFFERENCE, b, &inverse(a), ONE);
                let fall = self.add(DIFFERENCE, a, &inverse(b), ONE);
                self.gates.choose(is_less, &rise, &fall)
            }
            BinaryOp::Min | BinaryOp::Max => {
                let is_less = self.less(COMPARATOR, a, b);
                self.gates.parts = Parts(Part::And, Part::Xor, Part::WinnerMux);
                self.gates.choose(if op == BinaryOp::Min { is_less } else { !is_less }, a, b)
            }
            BinaryOp::Eq => vec![!self.differs(a, b)],
            BinaryOp::Ne => vec![self.differs(a, b)],
            BinaryOp::Lt => vec![self.less(COMPARATOR, a, b)],
            BinaryOp::Le => vec![!self.less(COMPARATOR, b, a)],
            BinaryOp::Shl => self.shift(a.iter().rev(), b, ZERO).into_iter().rev().collect(),
            BinaryOp::Shr => self.shift(a, b, if self.signed { a[a.len() - 1] } else { ZERO }),
        }
    }

    /// Combines `lanes` into one of `width` bits.
    pub fn reduce(&mut self, op: ReduceOp, mut lanes: Vec<Vec<Bit>>, width: usize) -> Vec<Bit> {
        let op = match op {
            // Yosys joins a tree of adders into one carry-save tree, unless signs are extended.
            ReduceOp::Sum if !self.signed => return self.sum(&lanes, width),
            ReduceOp::Sum => BinaryOp::Add,
            ReduceOp::Min => BinaryOp::Min,
            ReduceOp::Max => BinaryOp::Max,
            ReduceOp::And => BinaryOp::And,
            ReduceOp::Or => BinaryOp::Or,
        };
        while lanes.len() > 1 {
            let level = lanes.chunks(2).map(|pair| {
                let width = pair[0].len() + usize::from(op == BinaryOp::Add);
                let pair: Vec<_> = pair.iter().map(|x| extended(x, width, self.signed)).collect();
                match &pair[..] {
                    [a, b] => self.binary(op, a, b),
                    _ => pair.concat(),
                }
            });
            lanes = level.collect();
        }
        extended(&lanes[0], width, self.signed)
    }

    pub fn differs(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        self.gates.parts = Parts(Part::And, Part::EqualXor, Part::Mux);
        let bits: Vec<_> = a.iter().zip(b).map(|(&a, &b)| self.gates.xor(a, b)).collect();
        self.gates.any_of(&bits)
    }

    /// Toward bit 0.
    fn shift<'b>(
        &mut self,
        value: impl IntoIterator<Item = &'b Bit>,
        amount: &[Bit],
        fill: Bit,
    ) -> Vec<Bit> {
        let mut value: Vec<_> = value.into_iter().copied().collect();
        let width = value.len();
        let (near, far) = amount.split_at(amount.len().min(width.next_power_of_two().ilog2() as _));
        for (stage, &select) in near.iter().enumerate() {
            let mut moved = value[1 << stage..].to_vec();
            moved.resize(width, fill);
            value = self.gates.choose(select, &moved, &value);
        }
        let is_gone = self.gates.any_of(far);
        self.gates.choose(is_gone, &vec![fill; width], &value)
    }

    fn add(&mut self, parts: Parts, a: &[Bit], b: &[Bit], carry: Bit) -> Vec<Bit> {
        // Past the first repeat of both top bits, every bit of the sum is the same.
        let top = a.len() - 1;
        let repeats = (0..top).rev().take_while(|&i| (a[i], b[i]) == (a[top], b[top])).count();
        let width = a.len() - repeats.saturating_sub(1);
        self.gates.parts = parts;
        let sum = match self.fabric {
            Fabric::Luts(family) if width > unchained_bits(family) => {
                self.chain_sum(family, &a[..width], &b[..width], carry)
            }
            _ => self.lookahead(&a[..width], &b[..width], carry),
        };
        extended(&sum, a.len(), true)
    }

    /// A Brent-Kung adder.
    fn lookahead(&mut self, a: &[Bit], b: &[Bit], carry: Bit) -> Vec<Bit> {
        let gates = &mut *self.gates;
        let half: Vec<_> = a.iter().zip(b).map(|(&a, &b)| gates.xor(a, b)).collect();
        let mut spans: Vec<_> = (0..a.len()).map(|i| (gates.and(a[i], b[i]), half[i])).collect();
        spans[0].0 = if carry == ONE { gates.or(a[0], b[0]) } else { spans[0].0 };
        let steps = || (0..a.len().ilog2()).map(|level| 1 << level);
        let up = steps().map(|step| (2 * step - 1, step));
        for (first, step) in up.chain(steps().rev().map(|step| (3 * step - 1, step))) {
            for i in (first..a.len()).step_by(2 * step) {
                spans[i] = join(gates, spans[i], spans[i - step]);
            }
        }
        let carries = [carry].into_iter().chain(spans.iter().map(|span| span.0));
        half.iter().zip(carries).map(|(&half, carry)| gates.xor(half, carry)).collect()
    }

    /// The bits that remain once zeros or copies of the sign are cut from the top.
    fn significant_bits(&self, value: &[Bit]) -> usize {
        let fill = if self.signed { value[value.len() - 1] } else { ZERO };
        let filled = value.iter().rev().take_while(|&&bit| bit == fill).count();
        value.len() - filled + usize::from(self.signed)
    }

    fn less(&mut self, parts: Parts, a: &[Bit], b: &[Bit]) -> Bit {
        let widths = [a, b].map(|operand| self.significant_bits(operand));
        let width = widths[0].max(widths[1]).max(1);
        let (mut a, mut b) = (a[..width].to_vec(), b[..width].to_vec());
        if self.signed {
            let top = width - 1;
            (a[top], b[top]) = (!a[top], !b[top]);
        }
        self.gates.parts = parts;
        let unknown = a.iter().chain(&b).filter(|bit| !bit.is_constant()).count();
        if let Fabric::Luts(family) = self.fabric
            && unknown > super::LUT_INPUTS
            && width > unchained_bits(family)
        {
            return self.chain_less(family, &a, &b, widths);
        }
        let gates = &mut *self.gates;
        let mut spans: Vec<_> =
            a.iter().zip(&b).map(|(&a, &b)| (gates.and(!a, b), gates.or(!a, b))).collect();
        while spans.len() > 1 {
            let pairs = spans.chunks(2);
            spans = pairs.map(|p| p.get(1).map_or(p[0], |&high| join(gates, high, p[0]))).collect();
        }
        spans[0].0
    }

    fn multiply(&mut self, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        let width = a.len() + b.len();
        if self.fabric == Fabric::Luts(FpgaFamily::Ecp5) && a.len().min(b.len()) >= 2 {
            return self.hard_multiply(a, b);
        }
        let (a, b) = if a.len() < b.len() { (b, a) } else { (a, b) };
        let a = extended(a, width, self.signed);
        self.gates.parts = Parts(Part::Product, Part::Xor, Part::Mux);
        let mut rows = Vec::new();
        for (shift, &factor) in b.iter().enumerate() {
            let mut row = a[..width - shift].to_vec();
            if self.signed && shift + 1 == b.len() {
                row = inverse(&row);
                rows.push([vec![ZERO; shift], vec![factor]].concat());
            }
            let products = row.into_iter().map(|bit| self.gates.and(bit, factor));
            rows.push(std::iter::repeat_n(ZERO, shift).chain(products).collect());
        }
        self.sum(&rows, width)
    }

    fn hard_multiply(&mut self, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        let keep = |inputs: Bit, &bit| self.gates.fresh(Kind::Hard, None, [inputs, bit, ZERO]);
        let mut inputs = a.iter().chain(b).fold(ZERO, keep);
        for _ in 0..a.len().div_ceil(MULTIPLIER_BITS) * b.len().div_ceil(MULTIPLIER_BITS) {
            inputs = self.gates.fresh(Kind::Hard, Some(Part::Multiplier), [inputs, ZERO, ZERO]);
        }
        let output = |_| self.gates.fresh(Kind::Hard, None, [inputs, ZERO, ZERO]);
        (0..a.len() + b.len()).map(output).collect()
    }

    /// Rounds of full adders, which leave two rows for one adder.
    fn sum(&mut self, rows: &[Vec<Bit>], width: usize) -> Vec<Bit> {
        let mut columns = vec![Vec::new(); width];
        for row in rows {
            for (column, &bit) in columns.iter_mut().zip(row).filter(|(_, bit)| **bit != ZERO) {
                column.push(bit);
            }
        }
        let row = |n: usize| columns.iter().map(|c| c.get(n).copied().unwrap_or(ZERO)).collect();
        let height = columns.iter().map(Vec::len).max().unwrap_or(0);
        let mut rows: Vec<Vec<_>> = (0..height.max(2)).map(row).collect();
        self.gates.parts = CARRY_SAVE;
        while rows.len() > 2 {
            let round = rows.chunks(3).flat_map(|three| match three {
                [a, b, c] => full_adders(self.gates, self.fabric, a, b, c),
                rest => rest.to_vec(),
            });
            rows = round.collect();
        }
        self.add(ADDER, &rows[0], &rows[1], ZERO)
    }
}

/// Whether two neighbouring spans of bits together make a carry, and whether they pass one on.
fn join(gates: &mut Gates, high: (Bit, Bit), low: (Bit, Bit)) -> (Bit, Bit) {
    let passed = gates.and(high.1, low.0);
    (gates.or(high.0, passed), gates.and(high.1, low.1))
}

/// The row of sums and the row of carries.
fn full_adders(
    gates: &mut Gates,
    fabric: Fabric,
    a: &[Bit],
    b: &[Bit],
    c: &[Bit],
) -> Vec<Vec<Bit>> {
    let (mut sums, mut carries) = (Vec::new(), vec![ZERO]);
    for i in 0..a.len() {
        let (half, both) = (gates.xor(a[i], b[i]), gates.and(a[i], b[i]));
        sums.push(gates.xor(half, c[i]));
        let passed = gates.and(half, c[i]);
        carries.push(match fabric {
            Fabric::Cells => gates.or(both, passed),
            // The same function, in the form in which it is seen to fit one LUT.
            Fabric::Luts(_) => gates.mux(half, c[i], a[i]),
        });
    }
    carries.pop();
    vec![sums, carries]
}
