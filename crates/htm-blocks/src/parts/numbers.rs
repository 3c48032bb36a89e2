//! Arithmetic that the netlist has no single operator for.

use netlist::{Operand, Signal, Ty, bits_for, index_bits};

/// `value * factor` for an unsigned value, in `width` bits.
pub fn scaled(value: Signal<'_>, factor: usize, width: u32) -> Signal<'_> {
    if factor.is_power_of_two() {
        return (value << factor.ilog2()).resize(width);
    }
    value.times(value.builder().constant(Ty::up_to(factor), factor)).resize(width)
}

/// `value / divisor` for an unsigned value, exactly, in `width` bits.
pub fn divided(value: Signal<'_>, divisor: usize, width: u32) -> Signal<'_> {
    if divisor.is_power_of_two() {
        return (value >> divisor.ilog2()).resize(width);
    }
    // With this many bits, rounding the reciprocal up cannot change any quotient.
    let shift = value.width() + index_bits(divisor);
    let reciprocal = (1u64 << shift).div_ceil(divisor as u64);
    let reciprocal = value.builder().constant(Ty::unsigned(bits_for(reciprocal)), reciprocal);
    (value.times(reciprocal) >> shift).resize(width)
}

/// `min(value, limit)` for an unsigned value, in as many bits as the limit needs.
pub fn capped(value: Signal<'_>, limit: u64) -> Signal<'_> {
    value.min(limit.min(value.ty().mask())).resize(bits_for(limit))
}

/// `a + b` for unsigned values, stopping at the largest that `a` can hold.
pub fn saturating_sum<'m>(a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    let width = a.width().max(b.width()) + 1;
    capped(a.resize(width) + b.resize(width), a.ty().mask())
}

/// `value + 1`, stopping at all ones.
pub fn saturating_increment(value: Signal<'_>) -> Signal<'_> {
    value.is(value.ty().mask()).mux(value, value + 1)
}

/// The position of the highest 1, counting the value 0 as 1.
pub fn floor_log2(value: Signal<'_>) -> Signal<'_> {
    let (m, ty) = (value.builder(), Ty::index(value.width() as usize));
    (1..value.width())
        .fold(m.constant(ty, 0), |lower, bit| value.bit(bit).mux(m.constant(ty, bit), lower))
}

/// A bit for each of `lanes` lanes: 1 in lane `index`.
pub fn one_hot(index: Signal<'_>, lanes: usize) -> Signal<'_> {
    let (numbers, index) = against_lane_numbers(index, lanes);
    numbers.is(index)
}

/// `lanes`, with `value` in lane `index`.
pub fn replaced<'m>(lanes: Signal<'m>, index: Signal<'m>, value: Signal<'m>) -> Signal<'m> {
    if lanes.lanes() == 1 { value } else { one_hot(index, lanes.lanes()).mux(value, lanes) }
}

/// The quotient and the remainder of an unsigned value by a power of two.
pub fn split_low(value: Signal<'_>, divisor: usize) -> (Signal<'_>, Signal<'_>) {
    match divisor.ilog2() {
        0 => (value, value.builder().bit(false)),
        bits => (value >> bits, value.resize(bits)),
    }
}

/// A bit for each of `lanes` lanes: 1 in the first `count`.
pub fn first_lanes(count: Signal<'_>, lanes: usize) -> Signal<'_> {
    let (numbers, count) = against_lane_numbers(count, lanes);
    numbers.lt(count)
}

fn against_lane_numbers(value: Signal<'_>, lanes: usize) -> (Signal<'_>, Signal<'_>) {
    // One spare code, so that no lane's comparison is constant.
    let width = value.width().max(bits_for(lanes as u64));
    (value.builder().constants(Ty::unsigned(width), 0..lanes as i64), value.resize(width))
}

/// A register that counts `0..count` and starts again, one step in each cycle where `step` is 1.
/// Also gives whether it is at its last value.
pub fn wrapping_counter<'m>(
    name: &str,
    count: usize,
    step: Signal<'m>,
) -> (Signal<'m>, Signal<'m>) {
    let m = step.builder();
    if count == 1 {
        return (m.bit(false), m.bit(true));
    }
    let counter = m.register_reset(name, Ty::index(count), 0);
    let is_last = counter.is(count - 1).named(&format!("{name}_is_last"));
    m.when(step, || counter.set((!is_last).mux(counter + 1, 0)));
    (counter, is_last)
}

/// 1 if any of `bits` is.
pub fn any_of<'m>(bits: &[Signal<'m>]) -> Signal<'m> {
    bits[1..].iter().fold(bits[0], |any, &bit| any | bit)
}

/// A pulse in the cycle by which every lane of `pulses` has had one; then it starts again.
pub fn all_arrived<'m>(name: &str, pulses: Signal<'m>) -> Signal<'m> {
    if pulses.lanes() == 1 {
        return pulses;
    }
    let earlier = pulses.builder().register_reset(name, pulses.ty(), 0);
    let all = (earlier | pulses).all().named(&format!("all_{name}"));
    earlier.set((!all).mux(earlier | pulses, 0));
    all
}

/// A pulse and its copies 1 to `cycles` cycles later, emptied by reset.
pub fn pulse_line<'m>(name: &str, pulse: Signal<'m>, cycles: usize) -> Vec<Signal<'m>> {
    let mut line = vec![pulse];
    for stage in 1..=cycles {
        line.push(line[stage - 1].staged_reset(&format!("{name}_d{stage}")));
    }
    line
}

/// `value + amount` in each unsigned lane, stopping at all ones.
pub fn raised(value: Signal<'_>, amount: u32) -> Signal<'_> {
    let top = value.ty().max();
    value.at_most(top - i128::from(amount)).mux(value + amount, top)
}

/// `value - amount` in each unsigned lane, stopping at 0.
pub fn lowered<'m>(value: Signal<'m>, amount: impl Operand<'m>) -> Signal<'m> {
    value.ge(amount).mux(value - amount, 0)
}

/// A signed value brought within `low..=high`, as a lane of `ty`.
pub fn clamped(value: Signal<'_>, low: i128, high: i128, ty: Ty) -> Signal<'_> {
    let cut = value.resize(ty.width).cast(ty.lanes(value.lanes()));
    let floor = value.builder().constant(ty, low);
    value.at_most(low - 1).mux(floor, value.at_most(high).mux(cut, high))
}

/// Of up to 64 one-bit lanes, only the lowest that is 1.
pub fn lowest_lane(bits: Signal<'_>) -> Signal<'_> {
    let number = bits.cast(Ty::unsigned(bits.lanes() as u32));
    (number & !(number - 1)).cast(bits.ty())
}

/// The lane of `values` whose bit in `chosen` is 1, or 0 if there is none.
pub fn picked<'m>(chosen: Signal<'m>, values: Signal<'m>) -> Signal<'m> {
    chosen.mux(values, 0).any()
}
