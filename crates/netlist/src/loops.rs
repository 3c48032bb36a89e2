//! Finds combinational loops, through child modules too.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::{Direction, MemoryRead, Module, Op, SignalId};

impl Module {
    /// The signals whose present values decide that of `id`, without a clock edge between.
    pub fn combinational_reads(&self, id: SignalId) -> Vec<SignalId> {
        match &self[id].op {
            Op::MemoryRead(memory) => match self.memories[*memory].read {
                MemoryRead::Combinational { address } => vec![address],
                MemoryRead::Registered { .. } => Vec::new(),
            },
            Op::InstanceOutput { instance, port } => {
                let instance = &self.instances[*instance];
                let inputs = &instance.module.combinational_inputs[*port];
                inputs.iter().map(|&input| instance.connections[input]).collect()
            }
            op => op.operands(),
        }
    }
}

/// For each port, the input ports that reach it combinationally.
pub(crate) fn combinational_inputs(module: &Module) -> Result<Vec<Vec<usize>>> {
    let mut reached: Vec<Option<BTreeSet<usize>>> = vec![None; module.nodes.len()];
    for (number, port) in module.ports.iter().enumerate() {
        if port.direction == Direction::Input {
            reached[port.signal.0] = Some(BTreeSet::from([number]));
        }
    }
    for start in 0..module.nodes.len() {
        let mut path = vec![SignalId(start)];
        while let Some(&id) = path.last() {
            let reads = module.combinational_reads(id);
            let Some(&next) = reads.iter().find(|read| reached[read.0].is_none()) else {
                let inputs = reads.iter().flat_map(|read| reached[read.0].iter().flatten());
                let inputs = inputs.copied().collect();
                reached[id.0].get_or_insert(inputs);
                path.pop();
                continue;
            };
            if let Some(first) = path.iter().position(|&step| step == next) {
                let names: Vec<_> = path[first..]
                    .iter()
                    .rev()
                    .filter_map(|&step| module[step].name.clone())
                    .collect();
                bail!("combinational loop through `{}`", names.join("`, `"));
            }
            path.push(next);
        }
    }
    let inputs_of = |id: SignalId| reached[id.0].iter().flatten().copied().collect();
    Ok(module.ports.iter().map(|port| inputs_of(port.signal)).collect())
}
