//! A pipelined restoring divider: one quotient bit a stage, one division a cycle.
//!
//! Ports: `valid`, `dividend` and `divisor` in; `quotient_valid` and `quotient` out. The quotient
//! must fit its width, so the divisor is not 0. Latency: one cycle for each quotient bit.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

/// Too many bits for one lane are a lane each.
fn dividend_type(bits: u32) -> Ty {
    if bits <= Ty::MAX_WIDTH { Ty::unsigned(bits) } else { Ty::BIT.lanes(bits as usize) }
}

/// The dividend `value * (2^bits - 1)`, which scales a ratio of at most 1 to a quotient of `bits`.
pub fn full_scale(value: Signal<'_>, bits: u32) -> Signal<'_> {
    let (m, width) = (value.builder(), value.width());
    let low = value.resize(bits);
    let borrowed = (value >> bits).resize(width).above(low.is_not(0));
    let high = ((value << 1) - borrowed).named("scaled_high") >> 1;
    let low = (m.constant(low.ty(), 0) - low).named("scaled_low");
    if width + bits <= Ty::MAX_WIDTH {
        return high.above(low);
    }
    m.join(&[low, high].map(|part| part.cast(Ty::BIT.lanes(part.ty().bits()))))
}

/// A divider whose dividend is as wide as the divisor and the quotient together.
pub fn build(divisor_bits: u32, quotient_bits: u32) -> Result<Arc<Module>> {
    let m = Builder::new(
        "divider",
        &format!(
            "Pipelined restoring divider: one division a cycle, {quotient_bits} cycles each.\n\
             The quotient must fit in {quotient_bits} bits."
        ),
    );
    let valid = m.input("valid", Ty::BIT);
    let dividend = m.input("dividend", dividend_type(divisor_bits + quotient_bits));
    let mut divisor = m.input("divisor", Ty::unsigned(divisor_bits));

    let mut remainder = match dividend.lanes() {
        1 => dividend >> quotient_bits,
        _ => dividend.slice(quotient_bits as usize, divisor_bits as usize).cast(divisor.ty()),
    };
    // Dividend bits leave at the top as quotient bits enter at the bottom.
    let mut digits = dividend.repack(Ty::unsigned(quotient_bits));
    for stage in 1..=quotient_bits {
        let trial = remainder.above(digits.bit(quotient_bits - 1)).named(&format!("trial{stage}"));
        let difference =
            (trial - divisor.resize(trial.width())).named(&format!("difference{stage}"));
        // The remainder is below the divisor, so the top bit is the sign.
        let fits = (!difference.bit(divisor_bits)).named(&format!("fits{stage}"));
        remainder = (fits.mux(difference.resize(divisor_bits), trial.resize(divisor_bits)))
            .staged(&format!("remainder{stage}"));
        let kept = (quotient_bits > 1).then(|| digits.resize(quotient_bits - 1));
        digits = kept.map_or(fits, |kept| kept.above(fits)).staged(&format!("digits{stage}"));
        divisor = divisor.staged(&format!("divisor{stage}"));
    }
    m.output("quotient_valid", valid.delayed_reset("valid", quotient_bits as usize));
    m.output("quotient", digits);
    m.finish()
}
