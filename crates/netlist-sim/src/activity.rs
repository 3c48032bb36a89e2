//! Toggle and access counts, from which energy can be estimated.

use netlist::{MemoryRead, SignalId};

use crate::hierarchy::{Hierarchy, Site};

/// What switched while activity was being counted. Glitches within a cycle are not seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// Clock edges counted.
    pub cycles: u64,
    /// Every signal of every instance, temporaries too.
    pub signals: Vec<SignalActivity>,
    /// Every memory.
    pub memories: Vec<MemoryActivity>,
}

/// The switching of one signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignalActivity {
    /// The dotted path of its instance; empty in the top module.
    pub instance: String,
    /// The signal in that instance's module.
    pub signal: SignalId,
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Bits that differed from one clock edge to the next, over all lanes and copies.
    pub toggles: u64,
}

/// The use of one memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryActivity {
    /// Its dotted path, as in [`netlist::Design::memories`].
    pub name: String,
    /// Words read. A register file reads when its read address changes.
    pub reads: u64,
    /// Clock edges at which any bank was written.
    pub writes: u64,
    /// Rows written, over all banks.
    pub rows_written: u64,
}

pub(crate) struct ActivityCounter {
    pub activity: Activity,
    /// For each memory: where its module's signals start, its write enable and how it is read.
    ports: Vec<(usize, SignalId, MemoryRead)>,
    previous: Vec<Vec<u64>>,
}

impl ActivityCounter {
    /// Also gives the signals that [`ActivityCounter::record`] needs.
    pub fn new(hierarchy: &Hierarchy) -> (ActivityCounter, Vec<Site>) {
        let (mut activity, mut ports, mut sites) = (Activity::default(), Vec::new(), Vec::new());
        for (index, unit) in hierarchy.units.iter().enumerate() {
            for memory in &unit.module.memories {
                let name = format!("{}{}", unit.prefix, memory.name);
                activity.memories.push(MemoryActivity {
                    name,
                    reads: 0,
                    writes: 0,
                    rows_written: 0,
                });
                ports.push((sites.len(), memory.write_enable, memory.read));
            }
            for (number, node) in unit.module.nodes.iter().enumerate() {
                let (signal, name) = (SignalId(number), node.name.clone());
                let instance = unit.prefix.trim_end_matches('.').to_owned();
                activity.signals.push(SignalActivity { instance, signal, name, toggles: 0 });
                sites.push(Site { unit: index, signal });
            }
        }
        (ActivityCounter { activity, ports, previous: Vec::new() }, sites)
    }

    pub fn record(&mut self, values: &[Vec<u64>]) {
        self.activity.cycles += 1;
        for ((signal, now), before) in
            self.activity.signals.iter_mut().zip(values).zip(&self.previous)
        {
            let flipped = now.iter().zip(before).map(|(a, b)| u64::from((a ^ b).count_ones()));
            signal.toggles += flipped.sum::<u64>();
        }
        for (memory, &(first, write_enable, read)) in
            self.activity.memories.iter_mut().zip(&self.ports)
        {
            let rows: u64 = values[first + write_enable.0].iter().sum();
            memory.rows_written += rows;
            memory.writes += u64::from(rows > 0);
            memory.reads += u64::from(match read {
                MemoryRead::Registered { enable } => rows == 0 && values[first + enable.0] == [1],
                MemoryRead::Combinational { address } => {
                    self.previous.get(first + address.0) != Some(&values[first + address.0])
                }
            });
        }
        values.clone_into(&mut self.previous);
    }
}
