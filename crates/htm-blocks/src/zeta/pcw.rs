//! PCW: each top column's weight for each class; class scores from them, and their learning.
//!
//! An energy becomes an activation that halves every four steps above the least. A class's score
//! is the sum of activation times weight. In training, each class that is not right by a margin
//! has its weights moved in a second pass, and an image that is not won by a margin becomes a
//! column.
//!
//! Ports: stream `matched` in, with its read port; `top_count`; the mode (`learning_top`,
//! `epoch`); stream `scores` out (`values`, `tag`) in inference; `verdict` out in training.
//! Latency: [`latency`], and in training [`longest_training_interval`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::Sizes;
use super::sizes::ACTIVATION_BITS;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{capped, divided, first_lanes, one_hot, pulse_line};
use crate::parts::table::{RowAccess, WordAccess};
use crate::parts::tree::{ArgMin, Tree};
use crate::parts::word_scan::WordScan;

/// 255 times 2^(-n/4).
const QUARTER_OCTAVES: [i64; 4] = [255, 214, 180, 152];
/// From this many steps on, an activation is 0.
const SILENT_STEPS: usize = 32;

/// Stages of a word, counted from the reading of its energies.
const WEIGHTS_READ: usize = 2;
const OPERANDS_READY: usize = 4;
/// Odd, so that the writes of an update fall between its reads.
const WEIGHTS_WRITTEN: usize = 5;

fn product_tree(sizes: &Sizes) -> Tree {
    Tree::sum(sizes.config.top.parallel_scores, 2)
}

fn contest(sizes: &Sizes) -> ArgMin {
    ArgMin::new(sizes.config.classes, sizes.scores().width)
}

/// Cycles from reading the last word to knowing the best class.
fn settling(sizes: &Sizes) -> usize {
    OPERANDS_READY + product_tree(sizes).latency() + 2 + contest(sizes).latency()
}

/// Cycles from when an idle block sees an image to when it offers the scores, with a full memory.
/// It takes the image with that offer's acceptance, and is idle again in the next cycle.
pub fn latency(sizes: &Sizes) -> usize {
    sizes.score_words() + settling(sizes) + 1
}

/// The most cycles from one training image to the next: one whose weights move.
pub fn longest_training_interval(sizes: &Sizes) -> usize {
    latency(sizes) + 2 * sizes.score_words() + WEIGHTS_WRITTEN
}

/// One class's score, and its updated weights.
fn class_row(sizes: &Sizes) -> Result<Arc<Module>> {
    let (top, tree) = (&sizes.config.top, product_tree(sizes));
    let m = Builder::new(
        "class_score",
        "One class: sums activation times weight, and moves the weights in training.",
    );
    let activation = Ty::unsigned(ACTIVATION_BITS).lanes(top.parallel_scores);
    let activations = m.input("activations", activation);
    let weights = m.input("weights", sizes.weights().lanes(top.parallel_scores));
    let restart = m.input("restart", Ty::BIT);
    let valid =
        m.input("valid", Ty::BIT).doc(&format!("{} cycles after the weights", tree.latency()));
    let score = m.register("score", sizes.scores().lanes(1));
    let products = tree.build("sum", activations.to_signed().times(weights).named("product"));
    m.when(restart, || score.set(0))
        .or_when(valid, || score.set(score + products.resize(score.width())));
    m.output("score", score);

    if sizes.learns {
        // The first epoch's steps are the widest.
        let steps = m.input("steps", activation.with_width(ACTIVATION_BITS - top.rate_shift));
        let (raise, lower) = (m.input("raise", Ty::BIT), m.input("lower", Ty::BIT));
        let width = weights.width().max(steps.width() + 1) + 1;
        // The sign goes on the narrow step, so that one adder serves both directions.
        let steps = (raise | lower).mux(steps, 0).to_signed().named("step");
        let change = lower.mux(m.constant(steps.ty(), 0) - steps, steps).named("change");
        let moved = (weights.resize(width) + change.resize(width)).named("moved");
        let limit = i64::from(top.max_weight());
        m.output("updated", moved.min(limit).max(-limit).named("clamped").resize(weights.width()));
    }
    m.finish()
}

/// Activations, [`OPERANDS_READY`] cycles after the energies are read.
fn activations<'m>(
    sizes: &Sizes,
    energies: Signal<'m>,
    least: Signal<'m>,
    used: Signal<'m>,
) -> Signal<'m> {
    let (m, energy_step) = (used.builder(), sizes.config.top.energy_step as usize);
    let silent = (SILENT_STEPS * energy_step) as u64;
    let excess =
        used.mux(capped((energies - least).named("above_least"), silent), silent).staged("excess");
    let steps = divided(excess, energy_step, Ty::up_to(SILENT_STEPS).width).staged("excess_steps");
    let decay = (0..SILENT_STEPS).map(|step| QUARTER_OCTAVES[step % 4] >> (step / 4));
    m.constants(Ty::unsigned(ACTIVATION_BITS), decay)
        .named("DECAY")
        .lookup(steps)
        .staged("activations")
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (top, classes) = (&sizes.config.top, sizes.config.classes);
    let lanes = top.parallel_scores;
    let m = Builder::new(
        "pcw",
        &format!(
            "PCW: scores each class from the activations of {lanes} top columns a cycle.\n\
             In training, a second pass moves the weights of the classes that were not right enough."
        ),
    );
    let matched = m.stream_in("matched");
    let energies = m.input("matched_energies", sizes.energy().lanes(lanes));
    let least = m.input("matched_least", sizes.energy());
    let tag = m.input("matched_tag", sizes.tag());
    let (label, malformed) =
        (tag.resize(tag.width() - 1).named("label"), tag.bit(tag.width() - 1).named("malformed"));
    let count = m.input("top_count", sizes.top_count());
    let learning = sizes.learning_input(&m, "mode_learning_top", "learn, and offer no scores");
    let out = m.stream_out("scores");
    let (_, [idle, score, settle, offer, judge, update, flush]) =
        m.fsm("state", ["idle", "score", "settle", "offer", "judge", "update", "flush"]);

    // A column that this image adds takes no part in its update.
    let start = (idle.active() & matched.valid).named("start");
    let columns = count.sampled("columns", start);
    let updating = m.wire("updating", Ty::BIT);
    let updates = pulse_line("updating", updating, if sizes.learns { WEIGHTS_WRITTEN } else { 0 });
    updating.drive(if sizes.learns { update.active() & !updates[1] } else { m.bit(false) });
    let step = (score.active() | updating).named("step");
    let scan = WordScan::new(columns, sizes.score_words(), lanes, step);
    m.output("matched_read", step);
    m.output("matched_word", scan.word);

    // These hold between steps, so the pipeline still shows a word when its update is written.
    let read_word = scan.word.sampled("word_d1", step).staged("word_d2");
    let used = first_lanes(scan.rows_left.sampled("rows_left", step), lanes).named("used");
    let activations = activations(sizes, energies, least, used);
    let weights_used = used.delayed("used", WEIGHTS_READ);
    let stored = m.wire("stored", sizes.weights().lanes(classes * lanes));
    let weights = weights_used.repeat(classes).mux(stored, 0).staged("weights");

    let rows = m.instances("class", class_row(sizes)?, classes);
    let accumulating =
        score.active().delayed_reset("scoring", OPERANDS_READY + product_tree(sizes).latency());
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

    let mut access = WordAccess {
        read: step.delayed_reset("step", WEIGHTS_READ),
        address: read_word,
        write: None,
    };
    let (mut insertion, mut moves, mut flushed) = (None, m.bit(false), m.bit(false));
    if sizes.learns {
        let lesson = Lesson::new(sizes, scores, !inverted_best, label, is_label, settled);
        let insert = (judge.active() & lesson.close & count.is_not(top.capacity)).named("insert");
        let first_weights = is_label.mux(m.constant(sizes.weights().lanes(1), top.first_weight), 0);
        insertion = Some(RowAccess::writing(insert, count, first_weights));
        moves = (lesson.raise | lesson.lower).any().named("moves");

        let writing = updates[WEIGHTS_WRITTEN];
        let steps = weight_steps(sizes, activations);
        rows.connect("steps", steps).connect("raise", lesson.raise).connect("lower", lesson.lower);
        let pushed = (lesson.raise | lesson.lower).repeat(lanes) & steps.is_not(0).tile(classes);
        m.cover("a weight saturates", writing & (pushed & rows.output("updated").is(by_class)).any());
        let enable = weights_used.delayed("written", WEIGHTS_WRITTEN - WEIGHTS_READ - 1) & writing;
        access.address =
            writing.mux(read_word.delayed("write_word", WEIGHTS_WRITTEN - WEIGHTS_READ), read_word);
        access.write = Some((enable, rows.output("updated").transpose(classes).named("updated")));
        flushed = (updating & scan.last).delayed_reset("updated_last", WEIGHTS_WRITTEN);
        m.output("verdict_valid", judge.active());
        m.output("verdict_insert", insert);
        m.cover("a hard image finds the top node full", judge.active() & lesson.close & !insert);
        m.cover("an image changes nothing", judge.active() & !moves & !lesson.close);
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
    m.output("scores_values", (!malformed).mux(scores, 0));
    m.output("scores_tag", malformed.above((!malformed).mux(best_class, 0)))
        .doc("{malformed, class}");
    m.finish()
}

/// How far this epoch moves each column's weights.
fn weight_steps<'m>(sizes: &Sizes, activations: Signal<'m>) -> Signal<'m> {
    let (m, top) = (activations.builder(), &sizes.config.top);
    let halvings = (0..top.epochs)
        .map(|epoch| (epoch / top.epochs_per_shift).min(ACTIVATION_BITS as usize) as i64);
    let halvings = m.constants(Ty::up_to(ACTIVATION_BITS as usize), halvings).named("HALVINGS");
    let shift = halvings.lookup(m.input("mode_epoch", sizes.epoch())).staged("halvings");
    (activations >> top.rate_shift).shift_right(shift).named("steps")
}

/// What an image's scores say should be learned, from the cycle after they have settled.
struct Lesson<'m> {
    /// For each class, whether its weights go up.
    raise: Signal<'m>,
    /// For each class, whether they go down.
    lower: Signal<'m>,
    /// The true class does not lead by the margin.
    close: Signal<'m>,
}

impl<'m> Lesson<'m> {
    fn new(
        sizes: &Sizes,
        scores: Signal<'m>,
        rival: Signal<'m>,
        label: Signal<'m>,
        is_label: Signal<'m>,
        settled: Signal<'m>,
    ) -> Lesson<'m> {
        let (top, width) = (&sizes.config.top, scores.width() + 1);
        let margin = i128::from(top.update_margin);
        let own = scores.select(label, 1).staged("own_score");
        let lead = (own.resize(width) - rival.resize(width)).named("lead");
        Lesson {
            raise: (is_label & scores.at_most(margin)).sampled("raise", settled),
            lower: (!is_label & !scores.at_most(-margin - 1)).sampled("lower", settled),
            close: lead.at_most(top.insert_margin.into()).sampled("close", settled),
        }
    }
}
