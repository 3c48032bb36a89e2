//! Writes every named signal as a value change dump.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use netlist::{CLOCK, Op, RESET, SignalId};
use vcd::{IdCode, TimescaleUnit, Value};

use crate::hierarchy::{Hierarchy, Site};

/// Nanoseconds a cycle. The clock rises at the end of each.
const PERIOD: u64 = 10;

/// One copy's part of a watched signal.
struct Trace {
    code: IdCode,
    watched: usize,
    lanes: Range<usize>,
    width: u32,
    shown: Vec<u64>,
}

pub(crate) struct Waveform {
    writer: vcd::Writer<BufWriter<Box<dyn Write + Send>>>,
    clock: IdCode,
    reset: IdCode,
    traces: Vec<Trace>,
    /// A clock edge cannot fail, so the first error waits for [`Waveform::finish`].
    status: io::Result<()>,
}

impl Waveform {
    /// Also gives the signals that [`Waveform::record`] needs.
    pub fn new(
        hierarchy: &Hierarchy,
        sink: Box<dyn Write + Send>,
    ) -> io::Result<(Waveform, Vec<Site>)> {
        let mut writer = vcd::Writer::new(BufWriter::new(sink));
        writer.timescale(1, TimescaleUnit::NS)?;
        writer.add_module(&hierarchy.units[0].name)?;
        let (clock, reset) = (writer.add_wire(1, CLOCK)?, writer.add_wire(1, RESET)?);
        let mut waveform = Waveform { writer, clock, reset, traces: Vec::new(), status: Ok(()) };
        let mut sites = Vec::new();
        waveform.declare(hierarchy, 0, &mut sites)?;
        waveform.writer.enddefinitions()?;
        Ok((waveform, sites))
    }

    /// Fills and closes a unit's scopes. The top module's is open already.
    fn declare(
        &mut self,
        hierarchy: &Hierarchy,
        index: usize,
        sites: &mut Vec<Site>,
    ) -> io::Result<()> {
        let unit = &hierarchy.units[index];
        let mut named = Vec::new();
        for (number, node) in unit.module.nodes.iter().enumerate() {
            if let (Some(name), false) = (&node.name, matches!(node.op, Op::Const(_))) {
                named.push((name, node.ty, sites.len()));
                sites.push(Site { unit: index, signal: SignalId(number) });
            }
        }
        for copy in 0..unit.copies {
            if unit.copies > 1 {
                self.writer.add_module(&format!("{}[{copy}]", unit.name))?;
            } else if unit.parent.is_some() {
                self.writer.add_module(&unit.name)?;
            }
            for &(name, ty, watched) in &named {
                let code = self.writer.add_wire(ty.bits() as u32, name)?;
                let lanes = copy * ty.lanes..(copy + 1) * ty.lanes;
                self.traces.push(Trace {
                    code,
                    watched,
                    lanes,
                    width: ty.width,
                    shown: Vec::new(),
                });
            }
            for &child in &unit.children {
                self.declare(hierarchy, child, sites)?;
            }
            self.writer.upscope()?;
        }
        Ok(())
    }

    /// Shows the values that stand during `cycle`.
    pub fn record(&mut self, cycle: u64, reset: bool, values: &[Vec<u64>]) {
        if self.status.is_ok() {
            self.status = self.write(cycle, reset, values);
        }
    }

    fn write(&mut self, cycle: u64, reset: bool, values: &[Vec<u64>]) -> io::Result<()> {
        self.writer.timestamp(cycle * PERIOD)?;
        self.writer.change_scalar(self.clock, true)?;
        self.writer.change_scalar(self.reset, !reset)?;
        for trace in &mut self.traces {
            let lanes = &values[trace.watched][trace.lanes.clone()];
            if trace.shown != lanes {
                lanes.clone_into(&mut trace.shown);
                let bits = |lane| (0..trace.width).rev().map(move |bit| lane >> bit & 1u64 == 1);
                let bits = lanes.iter().rev().copied().flat_map(bits);
                self.writer.change_vector(trace.code, bits.map(Value::from))?;
            }
        }
        self.writer.timestamp(cycle * PERIOD + PERIOD / 2)?;
        self.writer.change_scalar(self.clock, false)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.status?;
        self.writer.flush()
    }
}
