//! Lays out the words of a result packet.
//!
//! Ports: `packet_malformed`, `activity_*`, and what each readout gives; `result_words`.
//! Latency: 1 cycle for the counts, and 0 for the rest.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::activity::Ranks;
use super::packets::*;
use super::sizes::VALUE;
use super::{Sizes, classifier};
use crate::bus::register_map::Field;

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new("answer", "Lays out a result packet.");
    let (config, layer) = (sizes.config, &sizes.layer);
    let malformed = m.input("packet_malformed", Ty::BIT);
    let ranks = Ranks::inputs(&m, layer);
    let anomaly = [LEVEL, OUT_OF_RANGE, ALARM].map(|field| {
        (field, m.input(&format!("anomaly_{}", field.name), Ty::unsigned(field.width)))
    });
    let gated = config.gate.map(|_| (GATED, m.input("gated", Ty::BIT)));
    let header: Vec<_> = anomaly.into_iter().chain(gated).collect();
    let active = ranks.present().sum().staged("active");
    let bursting = ranks.burst().sum().staged("bursting");

    let mut parts = vec![packed(&header), packed(&[(ACTIVE, active), (BURSTING, bursting)])];
    if config.predictor.is_some() {
        parts.push(m.input("predictions", VALUE.lanes(config.horizons().len())));
    }
    if let Some(keys) = config.classifier {
        parts.push(m.input("classifier_class", Ty::index(keys.classes)));
        parts.push(m.input("classifier_score", classifier::score(sizes, &keys)).resize(32));
    }
    if layer.pooler.reconstruct {
        parts.push(m.input("reconstruction", Ty::BIT.lanes(layer.inputs)));
    }
    let upper = sizes.layers().skip(1).map(|layer| Ranks::inputs(&m, &layer));
    for Ranks { state, column, winner } in [ranks].into_iter().chain(upper) {
        parts.push(packed(&[(COLUMN, column), (WINNER, winner), (STATE, state)]).resize(32));
    }

    let words: Vec<_> =
        parts.iter().map(|part| part.repack(VALUE.lanes(part.ty().bits().div_ceil(16)))).collect();
    let words = m.join(&words).named("words");
    let refusal = m.constant(VALUE, MALFORMED.mask()).pad(0, words.lanes() - 1);
    m.output("result_words", malformed.mux(refusal, words));
    m.finish()
}

/// Each value in its field. The first field is at bit 0, and the others rise.
fn packed<'m>(fields: &[(Field, Signal<'m>)]) -> Signal<'m> {
    (fields[1..].iter()).fold(fields[0].1, |below, (field, value)| {
        value.resize(field.width).above(below.resize(field.low))
    })
}
