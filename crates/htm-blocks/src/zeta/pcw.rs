//! PCW: each top column's weight for each class; class scores from them, and their learning.
//!
//! A class's score is the sum of activation times weight. In training, each class that is not
//! right by a margin has its weights moved in a second pass, and an image that is not won by a
//! margin becomes a column. A linear top takes all its columns into use with its first image.
//! Until then its weights read as 0, so they need no clearing.
//!
//! Ports: stream `matched` in, with its read port; `top_count`; the mode (`learning_top`,
//! `epoch`); stream `scores` out (`values`, `tag`) in inference; `verdict` out in training.
//! Latency: [`latency`], and in training [`longest_training_interval`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::class_score::{self, Lesson, contest, product_tree};
use super::state::TableId;
use super::{Sizes, activation};
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{first_lanes, one_hot, pulse_line};
use crate::parts::table::{RowAccess, WordAccess};

use crate::parts::word_scan::WordScan;

/// Cycles from reading a word of weights to multiplying it.
const READ_TO_USE: usize = 2;
/// And to writing it back. Odd, so that the writes of an update fall between its reads.
const READ_TO_WRITE: usize = 3;

/// Cycles from reading a word of the buffer to reading its weights.
fn lead(sizes: &Sizes) -> usize {
    activation::latency(sizes) - READ_TO_USE
}

/// Cycles from reading the last word to knowing the best class.
fn settling(sizes: &Sizes) -> usize {
    activation::latency(sizes) + product_tree(sizes).latency() + 2 + contest(sizes).latency()
}

/// Cycles from when an idle block sees an image to when it offers the scores, with a full memory.
/// It takes the image with that offer's acceptance, and is idle again in the next cycle.
pub fn latency(sizes: &Sizes) -> usize {
    sizes.score_words() + settling(sizes) + 1
}

/// The most cycles from one training image to the next: one whose weights move.
pub fn longest_training_interval(sizes: &Sizes) -> usize {
    latency(sizes) + 2 * sizes.score_words() + lead(sizes) + READ_TO_WRITE
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (top, classes) = (&sizes.config.top, sizes.config.classes);
    let (lanes, lead, capacity) = (sizes.score_lanes(), lead(sizes), sizes.config.top_capacity());
    let written = lead + READ_TO_WRITE;
    let m = Builder::new(
        "pcw",
        &format!(
            "PCW: scores each class from the activations of {lanes} top columns a cycle.\n\
             In training, a second pass moves the weights of the classes that were not right enough."
        ),
    );
    let matched = m.stream_in("matched");
    let (label, malformed) = class_score::split_tag(m.input("matched_tag", sizes.tag()));
    let count = m.input("top_count", sizes.top_count());
    let learning = sizes.learning_input(&m, "mode_learning_top", "learn, and offer no scores");
    let out = m.stream_out("scores");
    let (_, [idle, score, settle, offer, judge, update, flush]) =
        m.fsm("state", ["idle", "score", "settle", "offer", "judge", "update", "flush"]);

    // A column that this image adds takes no part in its update.
    let start = (idle.active() & matched.valid).named("start");
    let columns = count.sampled("columns", start);
    let updating = m.wire("updating", Ty::BIT);
    let updates = pulse_line("updating", updating, if sizes.learns { written } else { 0 });
    updating.drive(if sizes.learns { update.active() & !updates[1] } else { m.bit(false) });
    let step = (score.active() | updating).named("step");
    let scanned = if sizes.is_linear() { m.constant(count.ty(), capacity) } else { columns };
    let scan = WordScan::new(scanned, sizes.score_words(), lanes, step);
    m.output("matched_read", step);
    m.output("matched_word", scan.word);

    // These hold between steps, so the pipeline still shows a word when its update is written.
    let (read_word, used) = if sizes.is_linear() {
        (scan.word, count.is(capacity).sampled("trained", start).tile(lanes))
    } else {
        let word = scan.word.sampled("word_d1", step).staged("word_d2");
        (word, first_lanes(scan.rows_left.sampled("rows_left", step), lanes).named("used"))
    };
    let activations = activation::activations(sizes, used);
    let weights_used = used.delayed("used", lead);
    let stored = m.wire("stored", sizes.weights().lanes(classes * lanes));
    let weights = weights_used.repeat(classes).mux(stored, 0).staged("weights");

    let rows = m.instances("class", class_score::build(sizes)?, classes);
    let accumulating =
        score.active().delayed_reset("scoring", lead + READ_TO_USE + product_tree(sizes).latency());
    let by_class = weights.transpose(lanes).named("weights_by_class");
    rows.connect("activations", activations)
        .connect("weights", by_class)
        .connect("restart", start)
        .connect("valid", accumulating);
    let scores = rows.output("score");

    // Inverting the bits reverses the order. In training the contest is for the best rival.
    let is_label = one_hot(label, classes).named("is_label");
    let entrants = (!(is_label & learning)).mux(!scores, scores.ty().max()).staged("entrants");
    let (inverted_best, best_class) = contest(sizes).build("best", entrants);
    let settled = (score.active() & scan.last).delayed_reset("scored", settling(sizes));

    let mut access =
        WordAccess { read: step.delayed_reset("step", lead), address: read_word, write: None };
    let (mut insertion, mut moves, mut flushed) = (None, m.bit(false), m.bit(false));
    if sizes.learns {
        let lesson = Lesson::new(sizes, scores, !inverted_best, label, is_label, settled);
        moves = (lesson.raise | lesson.lower).any().named("moves");
        let (mut insert, mut changed) = (judge.active(), m.bit(true).tile(lanes));
        if !sizes.is_linear() {
            insert = (insert & lesson.close & count.is_not(capacity)).named("insert");
            let first = is_label.mux(m.constant(sizes.weights().lanes(1), top.first_weight), 0);
            insertion = Some(RowAccess::writing(insert, count, first));
            changed = weights_used.delayed("written", READ_TO_WRITE - 1);
            m.output("verdict_valid", judge.active());
            m.cover(
                "a hard image finds the top node full",
                judge.active() & lesson.close & !insert,
            );
        }
        m.output("verdict_insert", insert);

        let writing = updates[written];
        let steps = activation::weight_steps(sizes, activations);
        rows.connect("steps", steps).connect("raise", lesson.raise).connect("lower", lesson.lower);
        let pushed = (lesson.raise | lesson.lower).repeat(lanes) & steps.is_not(0).tile(classes);
        m.cover(
            "a weight saturates",
            writing & (pushed & rows.output("updated").is(by_class)).any(),
        );
        access.address = writing.mux(read_word.delayed("write_word", READ_TO_WRITE), read_word);
        access.write =
            Some((changed & writing, rows.output("updated").transpose(classes).named("updated")));
        flushed = (updating & scan.last).delayed_reset("updated_last", written);
        m.cover("an image moves no weight", judge.active() & !moves);
    }
    let table = HostPort::new(&m, sizes.table(TableId::Weights), count);
    stored.drive(table.table(lanes, insertion, Some(access)).word.named("weights_word"));

    idle.run(|| _ = m.when(matched.valid, || score.enter()));
    score.run(|| _ = m.when(scan.last, || settle.enter()));
    settle.run(|| {
        _ = m.when(settled, || m.when(learning, || judge.enter()).otherwise(|| offer.enter()))
    });
    offer.run(|| _ = m.when(out.ready, || idle.enter()));
    if sizes.learns {
        judge.run(|| m.when(moves, || update.enter()).otherwise(|| idle.enter()));
        update.run(|| _ = m.when(updating & scan.last, || flush.enter()));
        flush.run(|| _ = m.when(flushed, || idle.enter()));
    }

    matched.ready.drive(out.fire | (learning & judge.active() & !moves) | flushed);
    out.valid.drive(offer.active());
    class_score::show(scores, best_class, malformed);
    m.finish()
}
