//! Rules that both families have.

use crate::problems::Problems;

const LONGEST_NAME: usize = 64;

pub(crate) fn check_name(name: &str, problems: &mut Problems) {
    // A final underscore would double the one that joins the name to a module's.
    let legal = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.contains("__")
        && !name.ends_with('_')
        && name.len() <= LONGEST_NAME;
    if !legal {
        let rule = "ASCII letters and digits, with a letter first and single underscores between";
        problems.add("name", format!("{name:?} is not legal; use up to {LONGEST_NAME} {rule}"));
    }
}

pub(crate) fn at_most(
    path: &str,
    value: usize,
    (limit, reason): (usize, &str),
    problems: &mut Problems,
) {
    if value > limit {
        problems.add(path, format!("{value} is too large; use at most {limit} ({reason})"));
    }
}

/// The width of a stream, in bytes.
pub(crate) fn check_even(path: &str, bytes: usize, problems: &mut Problems) {
    if !bytes.is_multiple_of(2) {
        problems.add(path, format!("{bytes} is not legal; use an even number, 2 to 64"));
    }
}

/// Limits a product of named factors. The first is the key to blame.
pub(crate) fn check_total(
    what: &str,
    factors: &[(usize, &str)],
    limit: u64,
    problems: &mut Problems,
) {
    let total: u64 = factors.iter().map(|&(factor, _)| factor as u64).product();
    if total > limit {
        let product: Vec<_> = factors.iter().map(|(n, name)| format!("{name} ({n})")).collect();
        let (blamed, path) = factors[0];
        let most = limit / (total / blamed as u64);
        let sum = format!("{} is {total} {what}", product.join(" x "));
        problems.add(path, format!("{sum}, and the limit is {limit}; use at most {most}"));
    }
}
