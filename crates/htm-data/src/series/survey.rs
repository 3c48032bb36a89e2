//! A first pass over a file, for what only all its rows can show.

use std::path::Path;

use anyhow::Result;

use super::{Cell, Decimal, Reader, Request};
use crate::read::source::Source;

/// What a whole file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// Its rows.
    pub rows: u64,
    /// Each field's least and greatest number, if it has any.
    pub ranges: Vec<Option<(f64, f64)>>,
    /// The request, with the spellings that the file showed.
    pub request: Request,
}

impl Survey {
    /// Reads and checks the file, in constant memory. Errors call it `name`.
    pub fn of(path: &Path, name: &str, request: &Request) -> Result<Survey> {
        let (mut survey, reader) = Self::pass(path, name, request, true)?;
        survey.request.dates = request.dates.clone().or(reader.clock.settled());
        survey.request.decimal = reader.numbers.mark();
        let is_open = reader.clock.has_doubted && survey.request.dates.is_none();
        let is_misread =
            reader.numbers.has_doubted && survey.request.decimal != Some(Decimal::Point);
        if is_open || is_misread {
            Ok(Self::pass(path, name, &survey.request, false)?.0)
        } else {
            Ok(survey)
        }
    }

    fn pass(
        path: &Path,
        name: &str,
        request: &Request,
        is_lenient: bool,
    ) -> Result<(Survey, Reader)> {
        let mut reader = Reader::start(Source::open(path), name, request, is_lenient)?;
        let ranges = vec![None; request.fields.len()];
        let mut survey = Survey { rows: 0, ranges, request: request.clone() };
        while let Some(row) = reader.next_row()? {
            survey.rows += 1;
            for (range, cell) in survey.ranges.iter_mut().zip(&row.cells) {
                if let Cell::Number(value) = *cell {
                    let (low, high) = range.unwrap_or((value, value));
                    *range = Some((value.min(low), value.max(high)));
                }
            }
        }
        Ok((survey, reader))
    }
}
