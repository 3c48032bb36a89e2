//! The top node's columns: how badly each fits an image's beliefs.
//!
//! A top column names one group for each window, and its energy is the sum of the costs of those
//! groups. While training, an image's last word of columns waits for the verdict on the image
//! before, which may add a column; the earlier words overlap with that image's scoring.
//!
//! Ports: stream `evidence` in; `energy_start` with its `energy_tag`, given while `energy_room`;
//! `energy` out, a word a cycle, [`latency`] cycles after the word is read; `verdict` in;
//! `top_count`; `lodged`, if the TAM is kept here. An image takes a cycle for each word in use, and one more.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::Sizes;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::first_lanes;
use crate::parts::table::{RowAccess, WordAccess};

use crate::parts::word_scan::WordScan;

/// Cycles from reading a word of columns to its energies.
pub fn latency(sizes: &Sizes) -> usize {
    sizes.top_matcher().latency()
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let top = &sizes.config.top;
    let lanes = top.parallel_matches;
    let m = Builder::new(
        "top_columns",
        &format!(
            "Top columns: matches an image's beliefs with {lanes} stored patterns of groups a cycle."
        ),
    );
    let evidence = m.stream_in("evidence");
    let costs = m.input("evidence_costs", sizes.beliefs());
    let tag = m.input("evidence_tag", sizes.tag());
    let room = m.input("energy_room", Ty::BIT);
    let learning = sizes.learning_input(&m, "mode_learning_top", "expect a verdict on each image");
    let judged = sizes.learning_input(&m, "verdict_valid", "the oldest image has been scored");
    let insert = sizes.learning_input(&m, "verdict_insert", "it becomes a column");
    let (count, _) =
        HostPort::count(sizes.table(TableId::TopCount), m.input("mode_clear", Ty::BIT), insert);
    let full = count.is(top.capacity).named("full");

    let step = m.wire("step", Ty::BIT);
    let scan = WordScan::new(count, sizes.match_words(), lanes, step);
    let finish = (step & scan.last).named("finish");
    // The last word still needs the beliefs in the cycle after it is read.
    let finished = finish.staged_reset("finished");
    evidence.ready.drive(finished);

    let mut undecided = m.bit(false);
    let mut insertion = None;
    if sizes.learns {
        undecided = m
            .register_reset("undecided", Ty::BIT, 0)
            .doc("the image before may still become a column");
        m.when(finish, || undecided.set(learning & !full)).or_when(judged, || undecided.set(0));
        let candidate =
            m.input("evidence_winners", sizes.winners()).sampled("candidate", finish & learning);
        insertion = Some(RowAccess::writing(insert, count, candidate));
    }
    let must_wait =
        ((scan.first & !room) | (scan.last & undecided) | insert | finished).named("must_wait");
    step.drive(evidence.valid & !must_wait);

    let lodger = sizes.lodging().map(|lodging| lodging.landlord(&m, sizes));
    let own = insertion.into_iter().chain(lodger.map(|(access, _)| access)).reduce(RowAccess::or);
    let columns = HostPort::new(&m, sizes.table(TableId::TopColumns), count)
        .with_spare_rows(sizes.lodging().map_or(0, |lodging| lodging.rows))
        .table(lanes, own, WordAccess::reading(step, scan.word));
    if let Some((_, counts)) = lodger {
        counts.drive(columns.row.repack(counts.ty()));
    }
    let energies = sizes.top_matcher().compare("", costs, columns.word)?;

    let cycles = latency(sizes);
    let used = first_lanes(scan.rows_left.delayed("rows_left", cycles), lanes).named("used");
    m.output("energy_start", step & scan.first);
    m.output("energy_tag", tag);
    m.output("energy_valid", step.delayed_reset("step", cycles));
    m.output("energy_word", scan.word.delayed("word", cycles));
    m.output("energy_last", scan.last.delayed("last", cycles));
    m.output("energy_values", used.mux(energies, sizes.energy().mask()))
        .doc("all ones past the last column");
    m.output("top_count", count);
    m.output("status_trained", count.is_not(0));
    m.output("status_top_full", full);
    m.cover("an image waits for a verdict", evidence.valid & scan.last & undecided & !finished);
    m.cover("a column is added during a match", insert & !scan.first);
    m.cover("the energy buffer is full", evidence.valid & scan.first & !room & !finished);
    m.finish()
}
