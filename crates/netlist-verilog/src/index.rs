//! Lane numbers and bit offsets that may depend on a generate loop's counter.

use std::fmt;

/// A sum of multiples of terms, and its value in each pass of the loop.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    terms: Vec<(String, usize)>,
    offset: usize,
    /// A single value if there are no terms.
    values: Vec<usize>,
}

impl From<usize> for Index {
    fn from(value: usize) -> Index {
        Index { terms: Vec::new(), offset: value, values: vec![value] }
    }
}

impl Index {
    /// The counter of a loop of `count` passes.
    pub fn counter(name: &str, count: usize) -> Index {
        Index::term(name.to_owned(), (0..count).collect())
    }

    fn term(text: String, values: Vec<usize>) -> Index {
        if values.iter().all(|&value| value == values[0]) {
            return values[0].into();
        }
        Index { terms: vec![(text, 1)], offset: 0, values }
    }

    pub fn constant(&self) -> Option<usize> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// Whether this is the loop's counter itself.
    pub fn is_counter(&self) -> bool {
        matches!(&self.terms[..], [(text, 1)] if self.offset == 0 && !text.starts_with('('))
    }

    pub fn values(&self) -> &[usize] {
        &self.values
    }

    fn map(&self, function: impl Fn(usize) -> usize) -> Vec<usize> {
        self.values.iter().copied().map(function).collect()
    }

    pub fn times(&self, factor: usize) -> Index {
        if factor == 0 {
            return 0.into();
        }
        let terms = self.terms.iter().map(|(text, scale)| (text.clone(), scale * factor)).collect();
        Index { terms, offset: self.offset * factor, values: self.map(|value| value * factor) }
    }

    pub fn plus(&self, other: impl Into<Index>) -> Index {
        let other = other.into();
        let passes = self.values.len().max(other.values.len());
        let pairs = self.values.iter().cycle().zip(other.values.iter().cycle());
        let values = pairs.take(passes).map(|(a, b)| a + b).collect();
        let terms = [&self.terms[..], &other.terms].concat();
        Index { terms, offset: self.offset + other.offset, values }
    }

    /// `self / divisor`, rounded down.
    pub fn over(&self, divisor: usize) -> Index {
        let values = self.map(|value| value / divisor);
        if self.terms.iter().all(|(_, scale)| scale % divisor == 0) {
            let terms = self.terms.iter().map(|(text, scale)| (text.clone(), scale / divisor));
            return Index { terms: terms.collect(), offset: self.offset / divisor, values };
        }
        if let ([(text, scale)], 0) = (&self.terms[..], self.offset)
            && divisor.is_multiple_of(*scale)
        {
            return Index::term(format!("({text} / {})", divisor / scale), values);
        }
        Index::term(format!("(({self}) / {divisor})"), values)
    }

    /// `self % divisor`.
    pub fn modulo(&self, divisor: usize) -> Index {
        let values = self.map(|value| value % divisor);
        match &self.terms[..] {
            _ if values == self.values => self.clone(),
            [(text, 1)] if self.offset == 0 => Index::term(format!("({text} % {divisor})"), values),
            _ => Index::term(format!("(({self}) % {divisor})"), values),
        }
    }
}

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let ([(text, 1)], 0) = (&self.terms[..], self.offset) {
            let inner = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
            return f.write_str(inner.unwrap_or(text));
        }
        let term = |(text, scale): &(String, usize)| match scale {
            1 => text.clone(),
            _ => format!("{text}*{scale}"),
        };
        let mut parts: Vec<String> = self.terms.iter().map(term).collect();
        if self.offset > 0 || parts.is_empty() {
            parts.push(self.offset.to_string());
        }
        f.write_str(&parts.join(" + "))
    }
}
