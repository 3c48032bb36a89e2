"""Finds every small change that could be made to htmgen's Verilog, and builds some of them in.

The text is the emitter's own, so patterns are enough to find its statements.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

# The environment variable that switches one mutant on; 0 is none.
SELECTOR = "HTMGEN_MUTANT"

# Each has a group `value`: the expression that a mutant changes.
STATEMENTS = {
    "wire": r"^ *assign (?!unused_bits)[^=]*=\s+(?P<value>[^;]*);",
    "register": r"^ *[\w.]+(?:\[[^\n=]*\])? <=\s+(?P<value>[^;]*);",
    "condition": r"^ *(?:end else )?if \((?P<value>[^;]*?)\) begin$",
    "port": r"^ *\.\w+_i +\((?P<value>[^.;]*?)\),?(?: *//.*)?$",
    "table": r"^ *localparam [^=]*=\s+(?P<value>\{[^;]*);",
}
# A select is one token, so that nothing in its index is taken for logic.
TOKEN = re.compile(r"\d+'s?[bdh][0-9a-f]+|[$\w]+|\[[^\]]*\]|>>>|<<|>>|[<>=!]=|&&|\|\||\S")
SWAPS = {
    "&&": "||", "||": "&&", "&": "|", "|": "&", "^": "|", "+": "-", "-": "+", "*": "+",
    "==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">",
    "<<": ">>", ">>": "<<", ">>>": ">>",
}  # fmt: skip
# What ends an operand of each operator, besides a bracket.
LOOSER = {"&&": ["&&", "||", "?", ":", ","], "||": ["||", "?", ":", ","], "?": ["?", ":", ","]}
DEPTHS = {"(": 1, "{": 1, ")": -1, "}": -1}


@dataclass(frozen=True)
class Statement:
    form: str
    span: tuple[int, int]
    value_span: tuple[int, int]
    line: int


@dataclass(frozen=True)
class Mutant:
    statement: Statement
    kind: str
    # The changed expression, or None if the whole assignment is dropped.
    value: str | None


def find(text: str, random: Random) -> Iterator[Mutant]:
    """Every mutant of a module. `random` picks which way a constant moves."""
    constants = dict(re.findall(r"localparam .*? (\w+) = (\d+'s?[bdh][0-9a-f]+);", text))
    resets = [m.span() for m in re.finditer(r"if \(!aresetn\).*?end else", text, re.DOTALL)]
    for form, pattern in STATEMENTS.items():
        for match in re.finditer(pattern, text, re.MULTILINE):
            line = text.count("\n", 0, match.start()) + 1
            statement = Statement(form, match.span(), match.span("value"), line)
            value = match["value"]
            if form == "register":
                in_reset = any(start < match.start() < end for start, end in resets)
                yield Mutant(statement, "drop reset" if in_reset else "drop assignment", None)
            if form == "condition":
                yield Mutant(statement, "invert condition", f"!({value})")
                yield Mutant(statement, "drop condition", "1'b1")
            for kind, start, end, new in edits(value, constants, random):
                yield Mutant(statement, kind, value[:start] + new + value[end:])


def edits(
    value: str, constants: dict[str, str], random: Random
) -> Iterator[tuple[str, int, int, str]]:
    """Each change to an expression: its kind, the span that it replaces, and the new text."""
    tokens = list(TOKEN.finditer(value))
    for at, token in enumerate(tokens):
        word, (start, end) = token[0], token.span()
        if word in SWAPS:
            yield "swap operator", start, end, SWAPS[word]
        if word in ("!", "~"):
            yield "invert condition", start, end, ""
        if word in ("&&", "||"):
            yield "drop condition", start, operand(tokens[at + 1 :], word, 1).end(), ""
            # Only the first operand of a chain is not the right side of another operator.
            first = operand(tokens[:at][::-1], word, -1).start()
            if not value[:first].rstrip().endswith(word):
                yield "drop condition", first, end, ""
        if word == "?":
            first = operand(tokens[:at][::-1], word, -1).start()
            yield "invert condition", first, start, f"!({value[first:start].strip()}) "
        if word.startswith("["):
            yield "move index", start, end, moved(word[1:-1])
        if literal := re.fullmatch(r"(\d+)'(s?)([bdh])(\w+)", constants.get(word, word)):
            bits, sign, base, digits = literal.groups()
            number = int(digits, {"b": 2, "d": 10, "h": 16}[base]) + random.choice([-1, 1])
            yield "change constant", start, end, f"{bits}'{sign}d{number % 2 ** int(bits)}"


def operand(tokens: list[re.Match[str]], operator: str, direction: int) -> re.Match[str]:
    """The far token of the operand that `tokens` starts with, read away from its operator."""
    depth, far = 0, tokens[0]
    for token in tokens:
        depth += direction * DEPTHS.get(token[0], 0)
        if depth < 0 or (depth == 0 and token[0] in LOOSER[operator]):
            break
        far = token
    return far


def moved(index: str) -> str:
    """A select that is off by one."""
    if re.fullmatch(r"\d+(:\d+)?", index):
        bounds = [int(bound) for bound in index.split(":")]
        step = -1 if bounds[-1] else 1
        return "[" + ":".join(str(bound + step) for bound in bounds) + "]"
    start, *width = index.split(" +: ")
    return "[" + " +: ".join([f"{start} + 1", *width]) + "]"


def build_in(text: str, mutants: dict[int, Mutant]) -> str:
    """The module with each mutant active only while SELECTOR holds its number."""
    by_statement = defaultdict(list)
    for number, mutant in mutants.items():
        by_statement[mutant.statement].append((number, mutant))
    for statement in sorted(by_statement, key=lambda statement: statement.span, reverse=True):
        (start, end), (value_start, value_end) = statement.span, statement.value_span
        head, value = text[start:value_start], text[value_start:value_end]
        for number, mutant in by_statement[statement]:
            if mutant.value is None:
                head = f"if (mutant != {number}) {head}"
            else:
                value = f"mutant == {number} ? ({mutant.value}) : ({value})"
        if statement.form == "table":
            head = head.replace("localparam", "wire")
        text = text[:start] + head + value + text[value_end:end] + text[end:]
    read = f'integer mutant;\ninitial mutant = $c32("atoi(getenv(\\"{SELECTOR}\\"))");\n'
    return text.replace("\n);\n", f"\n);\n{read}", 1)


def describe(text: str, mutant: Mutant) -> tuple[str, str]:
    """The statement before and after, each on one line."""
    (start, end), (value_start, value_end) = mutant.statement.span, mutant.statement.value_span
    if mutant.statement.form == "condition":
        # The same condition often guards several registers, so its first line tells which.
        end = text.index("\n", end + 1)
    after = "(dropped)"
    if mutant.value is not None:
        after = text[start:value_start] + mutant.value + text[value_end:end]
    return " ".join(text[start:end].split()), " ".join(after.split())
