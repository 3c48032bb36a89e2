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

/// A space at which a line may break.
struct Joint {
    at: usize,
    /// Parentheses and braces around it.
    nesting: i32,
    tightness: Tightness,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tightness {
    Otherwise,
    Comma,
    Then,
    Or,
    And,
    Assignment,
    Arithmetic,
}

fn wrap(margin: &str, line: &str) -> Vec<String> {
    let hanging = format!("{margin}{INDENT}{INDENT}");
    if margin.len() + line.len() <= LINE {
        return vec![format!("{margin}{line}")];
    }
    let joints = joints(line);
    let is_arm = |joint: &&Joint| (joint.nesting, joint.tightness) == (0, Tightness::Otherwise);
    // A chain of conditions reads as a table, a row for each.
    let mut ends: Vec<usize> = joints.iter().filter(is_arm).map(|joint| joint.at).collect();
    if ends.len() < 2 {
        ends.clear();
    }
    ends.push(line.len());

    let (mut lines, mut lead, mut start) = (Vec::new(), margin, 0);
    for end in ends {
        while start < end {
            let room = LINE.saturating_sub(lead.len());
            let fitting =
                joints.iter().rev().filter(|j| (start + 1..=start + room).contains(&j.at));
            let best = fitting.min_by_key(|&&Joint { at, nesting, tightness }| {
                let is_assignment = tightness == Tightness::Assignment;
                let ends_it = is_assignment && hanging.len() + end - at <= LINE;
                let is_poor = tightness == Tightness::Arithmetic && nesting > 0;
                (!ends_it, is_poor, is_assignment || at - start < room / 3, nesting, tightness)
            });
            let stop = best.filter(|_| end - start > room).map_or(end, |joint| joint.at);
            lines.push(format!("{lead}{}", &line[start..stop]));
            (lead, start) = (&hanging, stop + 1);
        }
    }
    lines
}

fn joints(line: &str) -> Vec<Joint> {
    let (mut joints, mut nesting, mut brackets) = (Vec::new(), 0, 0);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'(' | b'{' => nesting += 1,
            b')' | b'}' => nesting -= 1,
            b'[' => brackets += 1,
            b']' => brackets -= 1,
            b' ' if brackets == 0 => {
                let tightness = match line[at + 1..].split(' ').next().unwrap_or_default() {
                    _ if line[..at].ends_with(',') => Tightness::Comma,
                    _ if line[..at].ends_with('=') && joints.is_empty() => Tightness::Assignment,
                    ":" => Tightness::Otherwise,
                    "?" => Tightness::Then,
                    "||" | "|" => Tightness::Or,
                    "&&" | "&" | "^" => Tightness::And,
                    "+" | "-" | "*" | "==" | "!=" | "<" | ">" | ">=" | "<<" | ">>" | ">>>" => {
                        Tightness::Arithmetic
                    }
                    _ => continue,
                };
                joints.push(Joint { at, nesting, tightness });
            }
            _ => {}
        }
    }
    joints
}
