//! Indents, aligns and wraps finished Verilog. It changes only white space and comments.

use crate::raw;

const LINE: usize = 100;
const INDENT: &str = "  ";
/// A comment needs this much room to stand beside a declaration.
const ROOM: usize = LINE - 2 * INDENT.len();

/// Any text as comment lines.
pub(crate) fn comment(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.trim().lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.is_empty() && line.len() + word.len() > ROOM - 2 {
                lines.push(raw::comment(&std::mem::take(&mut line)));
            }
            line += word;
        }
        lines.push(raw::comment(&line));
    }
    lines
}

/// Lines up the names of declarations, and puts each remark beside or above its line.
pub(crate) fn table(rows: &[(String, String)]) -> Vec<String> {
    let split = |line: &'_ str| {
        let is_type = |word: &&str| {
            word.starts_with('[')
                || ["input", "output", "wire", "reg", "localparam", "signed"].contains(word)
        };
        let words: Vec<&str> = line.split(' ').collect();
        let (kind, name) = words.split_at(words.iter().copied().take_while(is_type).count());
        (kind.join(" ").replace("input ", "input  "), name.join(" "))
    };
    let cells: Vec<_> = rows.iter().map(|(line, _)| split(line)).collect();
    let kinds = cells.iter().map(|(kind, _)| kind.len()).max().unwrap_or(0);
    let remarked = cells.iter().zip(rows).filter(|(_, (_, remark))| !remark.is_empty());
    let names = remarked.map(|((_, name), _)| name.len()).filter(|&n| n < 32).max().unwrap_or(0);
    let mut lines = Vec::new();
    for ((kind, name), (_, remark)) in cells.iter().zip(rows) {
        let padded = format!("{kind:kinds$} {name:names$}");
        match &comment(remark)[..] {
            [only] if padded.len() + only.len() <= ROOM => lines.push(format!("{padded}  {only}")),
            above => lines.extend(above.iter().cloned().chain([padded.trim_end().to_owned()])),
        }
    }
    lines
}

/// Joins the lines that rust_hdl leaves apart in a block of statements.
pub(crate) fn compact(block: &str) -> String {
    let (label, default_arm) = raw::DEFAULT_ARM;
    let block = block.replace("\nend\nelse", "\nend else").replace(":\nbegin", ": begin");
    block.replace(&format!("\n{label}: begin\nend"), &format!("\n{default_arm}"))
}

/// Indents lines by their nesting, and wraps the long ones.
pub(crate) fn indent(text: &str) -> String {
    let mut lines = Vec::new();
    let mut depth: usize = 0;
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default().trim_end();
        let first = code.split(' ').next().unwrap_or_default();
        let closes = ["end", "endcase", "endgenerate", "endmodule", ");"].contains(&first);
        let opens = ["case", "generate"].contains(&first)
            || code.ends_with('(')
            || code.split(' ').any(|word| word == "begin");
        depth -= usize::from(closes);
        let margin = INDENT.repeat(if line.is_empty() { 0 } else { depth });
        if code.len() < line.len() {
            lines.push(margin + line);
        } else {
            lines.extend(wrap(&margin, line));
        }
        // The port list's `);` also opens the module's body.
        depth += usize::from(opens || (first == ");" && depth == 0));
    }
    lines.join("\n")
}

/// Breaks at the loosest joint that fills at least a third of the line.
fn wrap(margin: &str, mut rest: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut lead = margin.to_owned();
    while lead.len() + rest.len() > LINE {
        let room = LINE.saturating_sub(lead.len());
        let mut nesting = 0;
        let mut best = None;
        for (at, byte) in rest.bytes().enumerate().take(room + 1) {
            nesting += match byte {
                b'(' | b'{' => 1,
                b')' | b'}' => -1,
                b'[' => 100,
                b']' => -100,
                _ => 0,
            };
            if byte == b' '
                && let Some(tightness) = joint(&rest[..at], &rest[at + 1..])
            {
                let cost = (at < room / 3 && tightness < 5, tightness == 5, nesting, tightness);
                if best.is_none_or(|(least, _)| cost <= least) {
                    best = Some((cost, at));
                }
            }
        }
        let Some((_, at)) = best else { break };
        lines.push(format!("{lead}{}", &rest[..at]));
        rest = &rest[at + 1..];
        lead = format!("{margin}{INDENT}{INDENT}");
    }
    lines.push(lead + rest);
    lines
}

/// How tightly the two sides of a space belong together, if a line may break there.
fn joint(before: &str, after: &str) -> Option<u8> {
    match after.split(' ').next()? {
        _ if before.ends_with(',') => Some(0),
        ":" => Some(0),
        "?" => Some(1),
        "||" | "|" => Some(2),
        "&&" | "&" | "^" => Some(3),
        "+" | "-" | "*" | "==" | "!=" | "<" | ">" | ">=" | "<<" | ">>" | ">>>" => Some(4),
        _ if before.ends_with('=') => Some(5),
        _ => None,
    }
}
