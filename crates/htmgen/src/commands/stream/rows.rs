//! The CSV with one row for each step.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};

use anyhow::{Context, Result};
use htm_cosim::cla::Output;
use htm_data::series::Cell;
use htm_model::cla::ActiveColumn;
use htm_stream::{Scaling, Step, show};

use crate::output::OutputFile;
use crate::output::predictions::as_text;

pub const HEADER_START: &str = "step,timestamp,value,prediction,";

pub struct Rows<'a> {
    /// The destination, and the nameless file that holds the rows until the run is over.
    file: Option<(&'a OutputFile, File)>,
    pending: Vec<Vec<String>>,
    is_closed: bool,
}

impl<'a> Rows<'a> {
    /// Without a file, the rows go to stdout.
    pub fn new(out: Option<&'a OutputFile>, scaling: &Scaling) -> Result<Rows<'a>> {
        let config = scaling.config();
        let mut header: Vec<_> = HEADER_START.split_terminator(',').map(String::from).collect();
        header.extend(["anomaly", "level", "alarm"].map(String::from));
        header.extend(config.horizons().iter().skip(1).map(|ahead| format!("prediction_{ahead}")));
        header.extend(config.predictor.as_ref().and(config.classifier).map(|_| "class".into()));
        header.extend((1..config.layers.len()).map(|layer| format!("code_{layer}")));
        header.extend(config.gate.map(|_| "gated".into()));
        header.push("note".into());
        let file = out.map(|out| tempfile::tempfile_in(out.folder()).map(|spool| (out, spool)));
        Ok(Rows { file: file.transpose()?, pending: vec![header], is_closed: false })
    }

    pub fn write(&mut self, step: &Step, output: &Output, scaling: &Scaling) {
        let value = match &step.value {
            Cell::Missing => String::new(),
            Cell::Number(value) => show(*value),
            Cell::Text(text) => as_text(text).into(),
        };
        let class = output.class.map(|found| {
            let name = step.class_name(found.class, scaling);
            name.map_or(String::new(), |name| as_text(name).into())
        });
        let span = scaling.span();
        let mut answers =
            output.predictions.iter().map(|&word| show(span.rounded(word))).chain(class);
        let mut row = vec![
            step.index.to_string(),
            as_text(&step.timestamp).into(),
            value,
            answers.next().unwrap_or_default(),
            ((output.anomaly() * 1e4).round() / 1e4).to_string(),
            output.level.to_string(),
            u8::from(output.alarm).to_string(),
        ];
        row.extend(answers);
        row.extend(output.upper.iter().map(|columns| code(columns)));
        row.extend(scaling.config().gate.map(|_| u8::from(output.gated).to_string()));
        row.push(step.notes.iter().map(|note| note.name()).collect::<Vec<_>>().join(" "));
        self.pending.push(row);
    }

    pub fn flush(&mut self) -> Result<()> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        self.pending.drain(..).try_for_each(|row| csv.write_record(row))?;
        let text = csv.into_inner()?;
        match &mut self.file {
            Some((out, spool)) => spool
                .write_all(&text)
                .with_context(|| format!("cannot write {}", out.path().display())),
            None => match io::stdout().write_all(&text).and_then(|()| io::stdout().flush()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                    self.is_closed = true;
                    Ok(())
                }
                written => written.context("cannot print the rows"),
            },
        }
    }

    /// Whether the reader of stdout has gone.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result<()> {
        let Some((out, mut spool)) = self.file else { return Ok(()) };
        spool.rewind()?;
        out.write(spool)
    }
}

/// In ascending order, so that equal codes are equal text.
fn code(columns: &[ActiveColumn]) -> String {
    let mut indices: Vec<_> = columns.iter().map(|active| active.column).collect();
    indices.sort_unstable();
    indices.iter().map(u16::to_string).collect::<Vec<_>>().join(" ")
}
