//! What an experiment gives, and the `main` of its example.

use std::io::{self, Write};
use std::process::ExitCode;
use std::{fmt, fs};

use anyhow::{Context, Result};
use htm_report::Plot;
use whole_file::{Kind, OutputFile};

use crate::{Options, Work};

const PLOT: Kind = Kind { name: "a plot", mark: "<!-- Written by htmgen -->\n" };

/// A table, some remarks and some plots. It prints as Markdown.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The rows of the table, with its head first.
    pub rows: Vec<Vec<String>>,
    /// Lines below the table.
    pub remarks: Vec<String>,
    /// Each plot, and the stem of its file.
    pub plots: Vec<(&'static str, Plot)>,
    /// What all the cores did.
    pub work: Work,
}

impl Findings {
    /// An empty table.
    pub fn new(head: &[&str]) -> Findings {
        let head = head.iter().map(|&cell| cell.to_owned()).collect();
        Findings { rows: vec![head], ..Findings::default() }
    }

    /// Adds a row.
    pub fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push([name.to_owned()].into_iter().chain(cells).collect());
    }

    /// Writes the plots, and prints the rest.
    pub fn publish(&self, options: &Options, out: &mut impl Write) -> Result<()> {
        writeln!(out, "{self}")?;
        for (stem, plot) in &self.plots {
            let path = options.out.join(format!("{stem}.svg"));
            OutputFile::claim(&path, PLOT)?
                .write((PLOT.mark.to_owned() + &plot.svg()).as_bytes())?;
            writeln!(out, "Wrote {}", path.display())?;
        }
        Ok(())
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        for (index, row) in self.rows.iter().enumerate() {
            for (column, cell) in row.iter().enumerate() {
                write!(f, "| {cell:<0$} ", width(column))?;
            }
            writeln!(f, "|")?;
            if index == 0 {
                (0..row.len())
                    .try_for_each(|column| write!(f, "|{:-<1$}", "", width(column) + 2))?;
                writeln!(f, "|")?;
            }
        }
        self.remarks.iter().try_for_each(|remark| write!(f, "\n{remark}"))?;
        match self.work {
            Work { steps: 0, .. } => Ok(()),
            Work { steps, cycles: 0 } => write!(f, "\nThe cores took {steps} steps."),
            Work { steps, cycles } => write!(
                f,
                "\nThe hardware took {steps} steps in {cycles} cycles, {} a step, with no mismatch.",
                cycles / steps
            ),
        }
    }
}

/// Runs an experiment as a program. Any error, a mismatch included, gives exit code 2.
pub fn run(options: &Options, study: impl FnOnce(&Options) -> Result<Findings>) -> ExitCode {
    let result = fs::create_dir_all(&options.out)
        .with_context(|| format!("cannot make the folder {}", options.out.display()))
        .and_then(|()| study(options)?.publish(options, &mut io::stdout()));
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(2)
}
