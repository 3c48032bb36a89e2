//! The fixed-point normalizer: turns scores into probabilities.
//!
//! Belief `c` is `floor((2^bits - 1) * max(score[c], 0) / total)`, where `total` is the sum of
//! those maxima. If it is 0, so is every belief, and `result_empty` is set.
//!
//! Ports: stream `scores` in (`values`, `tag`), which must hold still until taken; stream `result`
//! out (`beliefs`, `empty`, `tag`); `busy`. Latency: see [`Normalizer`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use crate::divider;
use crate::parts::numbers::wrapping_counter;
use crate::parts::tree::Tree;

/// The sizes of a normalizer.
#[derive(Clone, Copy, Debug)]
pub struct Normalizer {
    /// Signed lanes.
    pub scores: Ty,
    /// The width of a belief.
    pub bits: u32,
    /// What passes through beside the scores.
    pub tag: Ty,
}

impl Normalizer {
    fn total(self) -> Tree {
        Tree::sum(self.scores.lanes, 8)
    }

    /// Cycles from when an idle normalizer sees scores to when it takes them.
    pub fn intake(self) -> usize {
        self.total().latency() + self.scores.lanes
    }

    /// Cycles from when an idle normalizer sees scores to when it offers the result. It is idle
    /// again in the cycle after the result is taken.
    pub fn latency(self) -> usize {
        self.intake() + 2 + self.bits as usize
    }

    /// Makes the block.
    pub fn build(self) -> Result<Arc<Module>> {
        let m = Builder::new(
            "normalizer",
            &format!(
                "Fixed-point normalizer: each positive score's share of their total, in {} bits.\n\
                 The result is offered {} cycles after the scores.",
                self.bits,
                self.latency()
            ),
        );
        let lanes = self.scores.lanes;
        let scores = m.stream_in("scores");
        let values = m.input("scores_values", self.scores);
        let tag = m.input("scores_tag", self.tag).doc("passed on unchanged");
        let result = m.stream_out("result");
        let (_, [idle, add, feed, collect, offer]) =
            m.fsm("state", ["idle", "add", "feed", "collect", "offer"]);

        let sign = self.scores.width - 1;
        let positive =
            (scores.valid & !values.bit(sign)).mux(values.bits(0, sign), 0).named("positive");
        let total = self.total().build("total", positive);
        let start = (idle.active() & scores.valid).named("start");
        let added = start.delayed_reset("start", self.total().latency());
        let empty = total.is(0).named("empty");

        let (lane, last_lane) = wrapping_counter("lane", lanes, feed.active());
        let share = positive.select(lane, 1).resize(total.width()).named("share");
        let dividend = divider::full_scale(share, self.bits);
        let divider = m.instance("divider", divider::build(total.width(), self.bits)?);
        divider
            .connect("valid", feed.active().staged_reset("fed"))
            .connect("dividend", dividend.sampled("dividend", feed.active()))
            .connect("divisor", (total | empty.resize(total.width())).sampled("divisor", added));

        let (arrived, quotient) = (divider.output("quotient_valid"), divider.output("quotient"));
        let (_, last_arrival) = wrapping_counter("arrivals", lanes, arrived);
        let beliefs = m.register("beliefs", quotient.ty().lanes(lanes));
        m.when(arrived, || beliefs.set(m.join(&[beliefs, quotient]).slice(1, lanes)));

        idle.run(|| _ = m.when(scores.valid, || add.enter()));
        add.run(|| _ = m.when(added, || feed.enter()));
        feed.run(|| _ = m.when(last_lane, || collect.enter()));
        collect.run(|| _ = m.when(arrived & last_arrival, || offer.enter()));
        offer.run(|| _ = m.when(result.ready, || idle.enter()));

        scores.ready.drive(feed.active() & last_lane);
        result.valid.drive(offer.active());
        m.output("result_beliefs", beliefs);
        m.output("result_empty", empty.sampled("empty", added)).doc("no score was above 0");
        m.output("result_tag", tag.sampled("tag", added));
        m.output("busy", !idle.active());
        m.cover("no score is positive", added & empty);
        m.finish()
    }
}
