//! A result packet.

use htm_blocks::zeta::packets::{self, CLASS, HEADER, MALFORMED, NO_BELIEF, UNTRAINED};
use htm_config::ZetaConfig;

use crate::Fault;

/// The core's result for one image.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// The class of highest score.
    pub class: usize,
    /// The normalised belief in each class.
    pub beliefs: Vec<u16>,
    /// No score was positive, so every belief is 0.
    pub no_belief: bool,
    /// The image packet was short or long.
    pub malformed: bool,
    /// The top node holds no column.
    pub untrained: bool,
}

impl Answer {
    pub(super) fn decode(config: &ZetaConfig, packet: &[u8]) -> Result<Answer, Fault> {
        let broken = |what: String| Err(Fault::Protocol(format!("a result packet {what}")));
        let bytes = packets::result_beats(config) * config.bus.result_bytes_per_beat;
        if packet.len() != bytes {
            return broken(format!("has {} bytes, not {bytes}", packet.len()));
        }
        let mut words = packet.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word));
        let header = words.next().map_or(0, u32::from);
        let beliefs = words.by_ref().take(config.classes).collect();
        let spare_bits = HEADER.iter().fold(header, |rest, field| rest & !field.mask());
        if spare_bits != 0 || words.any(|spare| spare != 0) {
            return broken("has spare bits that are not 0".to_owned());
        }
        let class = CLASS.get(header) as usize;
        if class >= config.classes {
            return broken(format!("names class {class} of {}", config.classes));
        }
        let [no_belief, malformed, untrained] =
            [NO_BELIEF, MALFORMED, UNTRAINED].map(|flag| flag.get(header) == 1);
        Ok(Answer { class, beliefs, no_belief, malformed, untrained })
    }

    /// Fails on the first field in which `rtl` differs.
    pub(super) fn compare(&self, rtl: &Answer) -> Result<(), Fault> {
        let mut pairs = self.values().zip(rtl.values()).enumerate();
        let Some((at, (model, rtl))) = pairs.find(|(_, (model, rtl))| model != rtl) else {
            return Ok(());
        };
        let field = match HEADER.get(at) {
            Some(field) => field.name.to_owned(),
            None => format!("belief in class {}", at - HEADER.len()),
        };
        Err(Fault::Result { field, model: model.into(), rtl: rtl.into() })
    }

    /// The fields of [`HEADER`], then the beliefs.
    fn values(&self) -> impl Iterator<Item = u32> {
        let flags = [self.no_belief, self.malformed, self.untrained].map(u32::from);
        let beliefs = self.beliefs.iter().map(|&belief| belief.into());
        [self.class as u32].into_iter().chain(flags).chain(beliefs)
    }
}
