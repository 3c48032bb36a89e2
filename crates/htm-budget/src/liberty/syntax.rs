//! Liberty's syntax: nested groups of attributes.
//!
//! The parser crates do not serve here. `liberty-parse` refuses bus ranges and the missing
//! semicolons of real SRAM files, `liberty-io` is AGPL, and `liberty-db` is a heavy build.

use std::iter::Peekable;

use anyhow::{Result, bail, ensure};

const MAX_NESTING: usize = 32;

/// `kind (name) { .. }`
#[derive(Default)]
pub(super) struct Group<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    attributes: Vec<(&'a str, Vec<&'a str>)>,
    groups: Vec<Group<'a>>,
}

impl<'a> Group<'a> {
    /// A whole file, as a nameless group.
    pub fn parse(text: &'a str) -> Result<Group<'a>> {
        let mut parser = Parser { text, tokens: Tokens(text).peekable() };
        let mut file = Group::default();
        parser.fill(&mut file, 0)?;
        Ok(file)
    }

    pub fn values(&self, key: &str) -> &[&'a str] {
        self.attributes.iter().find(|(name, _)| *name == key).map_or(&[], |(_, values)| values)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.values(key).first().copied()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.text(key).and_then(number)
    }

    /// The numbers of a table, a row for each quoted list.
    pub fn rows(&self, key: &str) -> Vec<Vec<f64>> {
        let row = |text: &&str| text.split([',', '\\', ' ']).filter_map(number).collect();
        self.values(key).iter().map(row).collect()
    }

    pub fn all<'g>(&'g self, kind: &'g str) -> impl Iterator<Item = &'g Group<'a>> {
        self.groups.iter().filter(move |group| group.kind == kind)
    }

    pub fn first<'g>(&'g self, kind: &'g str) -> Option<&'g Group<'a>> {
        self.all(kind).next()
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

/// Punctuation, words and quoted strings, each a slice of the file.
struct Tokens<'a>(&'a str);

const PUNCTUATION: [char; 7] = ['(', ')', '{', '}', ':', ';', ','];

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_blank = |c: char| c.is_whitespace() || c == '\\' || c == '\u{feff}';
        let rest = loop {
            let rest = self.0.trim_start_matches(is_blank);
            let closer = match rest.get(..2) {
                Some("/*") => "*/",
                Some("//") => "\n",
                _ => break rest,
            };
            self.0 = rest[2..].split_once(closer)?.1;
        };
        let length = match rest.chars().next()? {
            '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            c if PUNCTUATION.contains(&c) => 1,
            _ => {
                // The colon of a bus range is part of its word.
                let mut in_range = false;
                let ends = |c: char| {
                    in_range = c == '[' || (in_range && c != ']');
                    is_blank(c) || (PUNCTUATION.contains(&c) && !in_range)
                };
                rest.find(ends).unwrap_or(rest.len())
            }
        };
        let token;
        (token, self.0) = rest.split_at(length);
        Some(token)
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Peekable<Tokens<'a>>,
}

impl<'a> Parser<'a> {
    fn offset(&self, token: &str) -> usize {
        token.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn line(&self, token: &str) -> usize {
        self.text[..self.offset(token)].matches('\n').count() + 1
    }

    fn next(&mut self) -> Result<&'a str> {
        match self.tokens.next() {
            Some(token) => Ok(token),
            None => bail!("it ends inside a group; is the file cut short?"),
        }
    }

    fn fill(&mut self, group: &mut Group<'a>, depth: usize) -> Result<()> {
        ensure!(depth <= MAX_NESTING, "its groups nest more than {MAX_NESTING} deep");
        while depth > 0 || self.tokens.peek().is_some() {
            let key = match self.next()? {
                "}" if depth > 0 => break,
                ";" => continue,
                key => key,
            };
            match self.tokens.next() {
                Some(":") => {
                    let value = self.simple_value()?;
                    group.attributes.push((key, vec![value]));
                }
                Some("(") => {
                    let values = self.arguments()?;
                    if self.tokens.next_if_eq(&"{").is_some() {
                        let name = values.first().copied().unwrap_or_default();
                        let mut child = Group { kind: key, name, ..Group::default() };
                        self.fill(&mut child, depth + 1)?;
                        group.groups.push(child);
                    } else {
                        group.attributes.push((key, values));
                    }
                }
                _ => bail!(
                    "line {}: expected `:` or `(` after {:?}; is this a Liberty file?",
                    self.line(key),
                    key.chars().take(40).collect::<String>()
                ),
            }
        }
        Ok(())
    }

    /// It ends at a semicolon or with its line, and may be an expression of several words.
    fn simple_value(&mut self) -> Result<&'a str> {
        let first = self.next()?;
        let start = self.offset(first);
        let mut end = start + first.len();
        while let Some(&token) = self.tokens.peek() {
            if matches!(token, ";" | "}") || self.text[end..self.offset(token)].contains('\n') {
                break;
            }
            end = self.offset(token) + token.len();
            self.tokens.next();
        }
        Ok(self.text[start..end].trim_matches('"'))
    }

    fn arguments(&mut self) -> Result<Vec<&'a str>> {
        let mut values = Vec::new();
        loop {
            match self.next()? {
                ")" => return Ok(values),
                "," => {}
                value => values.push(value.trim_matches('"')),
            }
        }
    }
}
