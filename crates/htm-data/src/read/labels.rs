//! From the labels as written to class indices.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use super::fields::{number, quote};
use crate::ReadOptions;
use crate::limits::MAX_CLASSES;

/// What programs write for a value that they lack.
const MISSING: [&str; 7] = ["", "nan", "NaN", "NA", "N/A", "n/a", "#N/A"];
/// These can name a class, but not one among numbers.
const NO_NUMBER: [&str; 5] = ["null", "none", "inf", "-inf", "infinity"];
/// Labels are numbers if no more than this share of them is text.
const STRAY_SHARE: f64 = 0.05;

/// A column of labels, each spelling stored once.
pub(super) struct Labels {
    /// "line" or "image": what a row's number counts.
    unit: &'static str,
    ids: HashMap<Vec<u8>, u32>,
    /// Each spelling, with the number of the first row that has it.
    spellings: Vec<(Vec<u8>, usize)>,
    rows: Vec<u32>,
}

impl Labels {
    pub fn new(unit: &'static str) -> Self {
        Self { unit, ids: HashMap::new(), spellings: Vec::new(), rows: Vec::new() }
    }

    /// The labels of a format that has no lines, one an image.
    pub fn of_images(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut labels = Self::new("image");
        fields.into_iter().zip(1..).for_each(|(field, image)| labels.push(field.as_ref(), image));
        labels
    }

    pub fn push(&mut self, field: &[u8], row_number: usize) {
        let id = self.ids.get(field).copied().unwrap_or_else(|| {
            let id = self.spellings.len() as u32;
            self.ids.insert(field.to_vec(), id);
            self.spellings.push((field.to_vec(), row_number));
            id
        });
        self.rows.push(id);
    }

    pub fn contains(&self, name: &str) -> bool {
        self.spellings.iter().any(|(field, _)| class_name(field, None).is_ok_and(|own| own == name))
    }

    /// The share of the rows that are not numbers.
    pub fn text_share(&self) -> f64 {
        let is_text: Vec<_> =
            self.spellings.iter().map(|(field, _)| number(field).is_none()).collect();
        self.rows.iter().filter(|&&id| is_text[id as usize]).count() as f64 / self.rows.len() as f64
    }

    /// Checks a column that turned out to be pixels.
    pub fn check_as_pixels(&self) -> Result<()> {
        self.each_spelling(super::fields::pixel).map(drop)
    }

    /// Each row's class, and the classes' names.
    pub fn classes(&self, options: &ReadOptions) -> Result<(Vec<u16>, Vec<String>)> {
        let names = self.each_spelling(|field| class_name(field, options.label_offset))?;
        let classes = options
            .known
            .as_ref()
            .map_or_else(|| sorted(&names), |known| known.class_names.clone());
        self.refuse_lookalikes(&names)?;
        if options.known.is_none() && self.text_share() <= STRAY_SHARE {
            self.each_spelling(refuse_spoilt_number)?;
        }
        let capacity = options.max_classes.min(MAX_CLASSES);
        ensure!(
            classes.len() <= capacity,
            "there are {} classes ({}) but the config holds {capacity}; raise its class count, or \
             if these are not the labels name their column with --label-column",
            classes.len(),
            list(&classes)
        );
        let index: HashMap<&str, u16> =
            classes.iter().map(String::as_str).zip(0..=u16::MAX).collect();
        let by_spelling = self.each_spelling(|field| {
            let name = class_name(field, options.label_offset)?;
            index.get(name.as_str()).copied().with_context(|| {
                let remedy = match self.offset_that_fits(&index) {
                    Some(offset) => format!(
                        "if this file counts its classes from another start, as the LIBSVM edition \
                         of USPS does, pass --label-offset={offset}"
                    ),
                    None => "correct it, or train on data that has this class".to_owned(),
                };
                format!(
                    "the label {} is not a trained class ({}); {remedy}",
                    quote(name.as_bytes()),
                    list(&classes)
                )
            })
        })?;
        Ok((self.rows.iter().map(|&id| by_spelling[id as usize]).collect(), classes))
    }

    /// "cat" and "Cat." are likely one class. "a" and "A" are likely two.
    fn refuse_lookalikes(&self, names: &[String]) -> Result<()> {
        let mut seen = HashMap::new();
        for (name, (_, row)) in names.iter().zip(&self.spellings) {
            if name.chars().filter(|c| c.is_alphabetic()).count() > 2 {
                let folded = name.nfkc().collect::<String>().trim_end_matches('.').to_lowercase();
                let earlier = *seen.entry(folded).or_insert(name);
                ensure!(
                    earlier == name,
                    "{} {row}: the label {} is nearly {}; spell them alike, or rename one if they are two classes",
                    self.unit,
                    quote(name.as_bytes()),
                    quote(earlier.as_bytes())
                );
            }
        }
        Ok(())
    }

    fn offset_that_fits(&self, index: &HashMap<&str, u16>) -> Option<i32> {
        let fits = |field, offset| {
            class_name(field, Some(offset)).is_ok_and(|name| index.contains_key(name.as_str()))
        };
        [-1, 1]
            .into_iter()
            .find(|&offset| self.spellings.iter().all(|(field, _)| fits(field, offset)))
    }

    fn each_spelling<T>(&self, convert: impl Fn(&[u8]) -> Result<T>) -> Result<Vec<T>> {
        self.spellings
            .iter()
            .map(|(field, row)| convert(field).with_context(|| format!("{} {row}", self.unit)))
            .collect()
    }
}

/// One name for all the ways to write a number.
fn class_name(field: &[u8], offset: Option<i32>) -> Result<String> {
    let Ok(text) = str::from_utf8(field).map(str::trim) else {
        bail!("the label {} is not UTF-8; save the file as UTF-8", quote(field));
    };
    ensure!(
        !MISSING.contains(&text),
        "the label is missing ({text:?}); fill it in or remove the image"
    );
    // Longer numbers would lose digits, and two classes could merge.
    match (number(field).filter(|value| value.abs() < 1e15), offset.unwrap_or(0)) {
        // Adding zero also turns -0 into 0.
        (Some(value), offset) => Ok((value + f64::from(offset)).to_string()),
        (None, 0) => Ok(text.nfc().collect()),
        (None, _) => bail!("--label-offset cannot be added to the label {}", quote(field)),
    }
}

/// Among numbers, "blank" may be a class, but "6?" and "#DIV/0!" are cells gone wrong.
fn refuse_spoilt_number(field: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(field).trim().to_lowercase();
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    ensure!(
        number(field).is_some_and(f64::is_finite)
            || !(is_spreadsheet_error
                || text.contains(char::is_numeric)
                || NO_NUMBER.contains(&&*text)),
        "the label {} stands among numbers and is not one; correct it, or give its class a name of letters",
        quote(field)
    );
    Ok(())
}

fn sorted(names: &[String]) -> Vec<String> {
    let mut names = names.to_vec();
    names.sort_unstable();
    names.dedup();
    if let Ok(numbers) = names.iter().map(|name| name.parse()).collect::<Result<Vec<f64>, _>>() {
        let mut pairs: Vec<_> = numbers.into_iter().zip(names).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        return pairs.into_iter().map(|(_, name)| name).collect();
    }
    names
}

/// The first few names, for a message.
pub(crate) fn list(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quote(name.as_bytes())).collect();
    shown.join(", ") + if names.len() > SHOWN { ", ..." } else { "" }
}
