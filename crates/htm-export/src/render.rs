//! The templates, and the filters that keep a user's text as text in each language.

use anyhow::{Context, Result};
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::Value;

macro_rules! templates {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../templates/", $name, ".jinja")))),*]
    };
}

/// The longest string literal that a C99 compiler must take.
const MAX_C_LITERAL: usize = 4095;

/// Fills templates from one set of facts.
pub(crate) struct Renderer {
    environment: Environment<'static>,
    facts: minijinja::Value,
}

impl Renderer {
    pub fn new(facts: &Value) -> Result<Renderer> {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_keep_trailing_newline(true);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("hex", |value: u32, digits: usize| format!("{value:0digits$x}"));
        environment.add_filter("c_string", c_string);
        environment.add_filter("markdown", markdown);
        for (name, source) in templates![
            "block.md",
            "cla/datasheet.md",
            "cla/driver.c",
            "cla/driver.h",
            "cla/registers.h",
            "cla/testbench.v",
            "constraints.sdc",
            "datasheet.md",
            "driver.c",
            "driver.h",
            "fusesoc.core",
            "model.c",
            "model.h",
            "registers.h",
            "tables.md",
            "testbench.v",
            "zeta/datasheet.md",
            "zeta/driver.c",
            "zeta/driver.h",
            "zeta/registers.h",
            "zeta/testbench.v",
        ] {
            environment.add_template(name, source)?;
        }
        Ok(Renderer { environment, facts: minijinja::Value::from_serialize(facts) })
    }

    pub fn render(&self, template: &str) -> Result<String> {
        let text = self.environment.get_template(template)?.render(&self.facts);
        text.with_context(|| format!("in template {template}"))
    }
}

/// A C expression for the text's UTF-8 bytes.
fn c_string(text: &str) -> String {
    // Octal escapes end after three digits, unlike hex ones; `?` could start a trigraph.
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"'\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    if text.len() <= MAX_C_LITERAL {
        return format!("\"{}\"", text.bytes().map(escape).collect::<String>());
    }
    let characters: String = text.bytes().map(|byte| format!("'{}',", escape(byte))).collect();
    format!("(const char[]){{{characters}0}}")
}

/// One line that shows the text, for use after other text or in a table's cell.
fn markdown(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|&~$#!".contains(character) {
            shown.push('\\');
        }
        shown.push(if character.is_control() { ' ' } else { character });
    }
    shown
}
