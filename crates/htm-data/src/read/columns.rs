//! Which columns of a table are pixels, and which is the label.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::labels::list;
use crate::{LabelColumn, ReadOptions};

const LABEL_NAMES: [&str; 7] = ["label", "labels", "class", "target", "digit", "category", "y"];
const INDEX_NAMES: [&str; 5] = ["", "unnamed: 0", "index", "id", "imageid"];

pub(super) enum Label {
    Absent,
    At(usize),
    /// The first or the last of [`Columns::pixels`]; the values have to show which.
    AtEitherEnd,
}

pub(super) struct Columns {
    pub pixels: Vec<usize>,
    pub label: Label,
    /// A column taken for row numbers although no header says so.
    pub presumed_index: Option<usize>,
}

pub(super) fn is_label_name(name: &str) -> bool {
    LABEL_NAMES.contains(&name)
}

impl Columns {
    /// Lays out `columns`. `header` has a lower-case name for every field of a row, or is empty.
    pub fn new(mut columns: Vec<usize>, header: &[String], options: &ReadOptions) -> Result<Self> {
        let (fields, size) = (columns.len(), options.pixels());
        let named = named_label(&columns, header, options)?;
        let is_index = |column: usize| {
            header.get(column).is_some_and(|name| INDEX_NAMES.contains(&name.as_str()))
        };
        columns.retain(|&column| Some(column) != named && !is_index(column));

        let mut presumed_index = None;
        let (pixels, others) = if let Some(pixels) = numbered_family(&columns, header, size) {
            let mut in_order = pixels.clone();
            in_order.sort_unstable();
            columns.retain(|column| in_order.binary_search(column).is_err());
            (pixels, columns)
        } else {
            if header.is_empty() && columns.len() == size + 2 {
                presumed_index = Some(columns.remove(0));
            }
            let unnamed_label = named.is_none() && columns.len() == size + 1;
            ensure!(columns.len() == size || unnamed_label, wrong_size(fields, options));
            let label = match &options.label_column {
                _ if !unnamed_label => None,
                Some(LabelColumn::First) => Some(columns.remove(0)),
                Some(LabelColumn::Last) => columns.pop(),
                _ => {
                    return Ok(Self { pixels: columns, label: Label::AtEitherEnd, presumed_index });
                }
            };
            (columns, Vec::from_iter(label))
        };

        let label = match (named, &options.label_column, others.as_slice()) {
            (Some(column), ..) => Label::At(column),
            (_, _, []) => Label::Absent,
            (_, Some(LabelColumn::First), [column, ..])
            | (_, Some(LabelColumn::Last), [.., column])
            | (_, None, [column]) => {
                let contradicted = match options.label_column {
                    Some(LabelColumn::First) => pixels.iter().any(|pixel| pixel < column),
                    Some(LabelColumn::Last) => pixels.iter().any(|pixel| pixel > column),
                    _ => false,
                };
                ensure!(
                    !contradicted,
                    "the header shows a pixel where --label-column puts the label; leave the option out or give it the label's name"
                );
                Label::At(*column)
            }
            _ => bail!(
                "any of the columns {} could be the label; name it with --label-column NAME",
                names(&others, header)
            ),
        };
        Ok(Self { pixels, label, presumed_index })
    }
}

pub(super) fn wrong_size(fields: usize, options: &ReadOptions) -> String {
    let square = (0..=2)
        .filter_map(|extra| fields.checked_sub(extra))
        .find(|&n| n > 1 && n.isqrt().pow(2) == n && n != options.pixels());
    let hint = square.map_or(String::new(), |n| format!(" (it looks like {0}x{0})", n.isqrt()));
    format!(
        "the row has {fields} fields, but the config expects {} and a label; use a config of the \
         file's image size{hint}, or remove other columns",
        options.size()
    )
}

/// The column that the user names, or else the one with a label's usual name.
fn named_label(
    columns: &[usize],
    header: &[String],
    options: &ReadOptions,
) -> Result<Option<usize>> {
    let find = |wanted: &dyn Fn(&str) -> bool| -> Result<Option<usize>> {
        let found: Vec<_> = columns
            .iter()
            .copied()
            .filter(|&column| header.get(column).is_some_and(|name| wanted(name)))
            .collect();
        ensure!(
            found.len() <= 1,
            "any of the columns {} could be the label; name one with --label-column NAME",
            names(&found, header)
        );
        Ok(found.first().copied())
    };
    match &options.label_column {
        Some(LabelColumn::Named(wanted)) => {
            ensure!(
                !header.is_empty(),
                "there is no header to find the column {wanted:?} in; pass --label-column first or last"
            );
            let column = find(&|name| name == wanted.to_lowercase())?;
            column.map(Some).with_context(|| {
                format!(
                    "no column is named {wanted:?}; give --label-column one of {}",
                    list(header)
                )
            })
        }
        Some(_) => Ok(None),
        None => find(&is_label_name),
    }
}

/// The `size` columns whose names differ only in digits, such as `pixel0` to `pixel255`. They
/// are put in the order of their numbers, as some tools sort columns by the alphabet.
fn numbered_family(columns: &[usize], header: &[String], size: usize) -> Option<Vec<usize>> {
    let mut families: HashMap<String, Vec<usize>> = HashMap::new();
    for &column in columns {
        let name = header.get(column)?;
        if name.contains(|c: char| c.is_ascii_digit()) {
            families
                .entry(name.replace(|c: char| c.is_ascii_digit(), ""))
                .or_default()
                .push(column);
        }
    }
    let mut family =
        families.into_values().find(|family| family.len() == size && 2 * size > columns.len())?;
    let number = |&column: &usize| {
        header[column].trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().ok()
    };
    let mut numbers: Vec<_> = family.iter().filter_map(number).collect();
    numbers.sort_unstable();
    if numbers.len() == size && numbers.windows(2).all(|pair| pair[1] - pair[0] == 1) {
        family.sort_by_cached_key(number);
    }
    Some(family)
}

fn names(columns: &[usize], header: &[String]) -> String {
    list(&columns.iter().map(|&column| header[column].clone()).collect::<Vec<_>>())
}
