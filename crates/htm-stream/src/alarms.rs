//! The alarms that a host works out: those of the range rule, for values that it had to clip.

use htm_config::cla::Anomaly;
use htm_model::cla::Output;
use serde::{Deserialize, Serialize};

use crate::{Note, Step};

/// Turns events into alarms, as the core does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HoldOff(u32);

impl HoldOff {
    /// Whether this step is an alarm.
    pub fn step(&mut self, is_event: bool, anomaly: &Anomaly) -> bool {
        let is_alarm = is_event && self.0 == 0;
        self.0 = if is_event { anomaly.hold_off } else { self.0.saturating_sub(1) };
        is_alarm
    }
}

/// The core sees a value past the range as the range's end, which it may have seen before. So
/// the host applies the range rule to such a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Alarms {
    /// The least and greatest value learned.
    seen: Option<[f64; 2]>,
    hold_off: HoldOff,
}

impl Alarms {
    /// Whether the core or the host raises an alarm at this step.
    pub fn step(&mut self, step: &Step, output: &Output, anomaly: &Anomaly) -> bool {
        let Some(value) = step.number().filter(|_| anomaly.range_rule) else { return output.alarm };
        let [low, high] = self.seen.unwrap_or([value; 2]);
        let beyond = (value - high).max(low - value) * f64::from(anomaly.range_divisor);
        let is_far = step.notes.contains(&Note::Clipped) && beyond > high - low;
        if step.input.learn {
            self.seen = Some([low.min(value), high.max(value)]);
        }
        (self.hold_off.step(is_far || output.alarm, anomaly) && is_far) || output.alarm
    }
}
