"""Find the figures in a lesson's prose that nothing holds: `python -m tools.prose [05 ...]`.

A lesson's prose is its Markdown cells and its rows of docs/sources.md. docs/development.md says how
to tie a figure.
"""

import ast
import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from operator import truediv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NUMBER = r"(?<![\w.])(?:(?<!\))[-+])?\d+(?:/\d+|(?:,\d{3})*(?:\.\d+)?%?)(?!\d)"
# Numbers that only name something: a lesson, a part of a book, a year.
NAME = (
    r"\b(?i:lessons?|sections?|chapters?|examples?|figures?|exercises?|part) "
    r"[\d.]+(?:(?:,|,? and| to| or|–) ?[\d.]+)*"
    r"|\b(?:0\d(?:(?: to |–)1\d)?|(?:19|20)\d\d)\b(?![.,]\d)"
)
# A whole number up to 21 is a card, a total or a reward, unless it counts one of these.
COUNTED = (
    r" (?:(?:of|in|times in) \d|million|billion|(?:\w+ )?(?:actions|bets|cards|cells|chips|epochs"
    r"|episodes|games|hands|moves|runs|seeds|spins|states|steps|times|totals|turns|visits|ways)\b)"
)
COUNTS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
WHOLES = {word: n for n, word in enumerate(COUNTS.split(), 1)}
WHOLES |= {"thirty": 30, "forty": 40, "fifty": 50, "hundred": 100, "thousand": 1000}
PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8}
PARTS |= {"ninth": 9, "tenth": 10, "twentieth": 20, "hundredth": 100, "thousandth": 1000}
WHOLE = rf"(?:a )?(?:{'|'.join(WHOLES)})(?: hundred| thousand)?\b"
# A quantity in words: "three times in five", "six times", "two thirds", "half as".
WORDED = (
    rf"\b(?i:(?:once|{WHOLE})(?: \w+)? in (?:{WHOLE}|\d+\b(?![.,]\d))|{WHOLE} times|twice"
    rf"|(?:a|{WHOLE}) (?:{'|'.join(PARTS)})s?|hal(?:f|ves)(?= (?:as?|of|the)\b))\b"
)
ROUGHLY = (
    r"(?i:(?<=about )|(?<=nearly )|(?<=almost ))"
    rf"(?:{WHOLE}|[-+]?(?:1?\d|2[01])(?![\d%/]|[.,]\d))(?! minutes| /)"
)
ROW = r"((?s:.*?))\| (\d\d)[\d, ]*\|([^|\n]*)\|([^|\n]*)\|\n"  # of docs/sources.md


@dataclass(frozen=True)
class Figure:
    """A number as it is written, such as `-0.43%`, `1,000`, `8/13` or `one time in four`."""

    text: str

    def _ratio(self) -> tuple[int, int]:
        """What words say: (3, 5) for "three times in five", and (2, 1) for "twice"."""
        text = self.text.lower().replace("halves", "half")
        top, _, bottom = (side.split() for side in text.partition(" in "))
        known = WHOLES | {"twice": 2} | {word: int(word) for word in bottom if word.isdigit()}
        above, below = (math.prod(known.get(word, 1) for word in side) for side in (top, bottom))
        return above, below if bottom else PARTS.get(top[-1].removesuffix("s"), 1)

    @property
    def value(self) -> float:
        if self.text[0].isalpha():
            return truediv(*self._ratio())
        top, _, bottom = self.text.replace(",", "").rstrip("%").partition("/")
        return float(top) / (float(bottom or 1) or 1) / (100 if "%" in self.text else 1)

    @property
    def unit(self) -> float:
        """What its last digit is worth. 8/13 is exact, and "a third" is a step from "a quarter"."""
        if self.text[0].isalpha():
            above, below = self._ratio()
            return 1 if below == 1 else min(above / below - above / (below + 1), 0.1)
        decimals = len(self.text.rstrip("%").partition(".")[2]) + 2 * ("%" in self.text)
        return 1e-9 if "/" in self.text else 10.0**-decimals

    def rounds(self, value: float) -> bool:
        return abs(value - self.value) <= 0.5001 * self.unit


@dataclass
class Section:
    """Some prose, with the numbers in the code beside it and in that code's stored output."""

    title: str
    text: str = ""
    code: list[Figure] = field(default_factory=list)
    output: list[Figure] = field(default_factory=list)
    theirs: int = sys.maxsize  # in a row of docs/sources.md, where the source's figures begin
    ours: int = 0  # and where ours do

    def figures(self) -> Iterator[re.Match[str]]:
        pattern = f"{NAME}|(?P<loose>{WORDED}|{ROUGHLY})|(?P<number>{NUMBER})"
        for found in re.finditer(pattern, self.text):
            small = re.fullmatch(r"[-+]?(1?\d|2[01])", found[0]) and found.start() < self.theirs
            counts = not small or re.match(COUNTED, self.text[found.end() :])
            if found["loose"] or (found["number"] and counts):
                yield found

    def shows(self, found: re.Match[str]) -> bool:
        """Whether the cells have this figure, and none that a slip in its last digit would give."""
        if found["loose"]:  # most cells have some number that is "about 4"
            return False
        figure = Figure(found[0])
        size = float if figure.text[0] in "+-" else abs  # "loses 0.043" is said of -0.043
        values = [size(other.value) for other in self.code]
        is_setting = any(math.isclose(value, figure.value) for value in values)
        # With one digit, a figure would be the rounding of something in most outputs.
        if len(re.sub(r"\D", "", figure.text).lstrip("0")) > 1:
            alike = (other for other in self.output if ("%" in other.text) == ("%" in figure.text))
            values = values * is_setting + [size(other.value) for other in alike]
        elif not is_setting:
            return False
        slips = (figure.rounds(value + way * figure.unit) for value in values for way in (-1, 1))
        return found.start() >= self.ours and any(map(figure.rounds, values)) and not any(slips)


def plain(markdown: str) -> str:
    """The words alone, on one line: no code, link targets, list numbers, emphasis or tags."""
    for pattern, replacement in [
        (r"(`+)[\s\S]*?\1|(?<=\])\([^)]*\)|</?[a-z][^<>]*>|(?m:^ *\d+\. )|\\*\$|\*", ""),
        (r"\\t?frac\{(\d+)\}\{(\d+)\}", r"\1/\2"),
        (r"\{,\}", ","),
        (r"\\times", "×"),
        ("−", "-"),
        (r"\s+", " "),
    ]:
        markdown = re.sub(pattern, replacement, markdown)
    return markdown


def _numbers(text: str) -> list[Figure]:
    return [Figure(found) for found in re.findall(NUMBER, text)]


def _output_text(cell: dict) -> str:
    parts = []
    for output in cell.get("outputs", []):
        data = {kind: "".join(content) for kind, content in output.get("data", {}).items()}
        html = re.sub(r"(?s)<(svg|style).*?</\1>|<.*?>", " ", data.get("text/html", ""))
        parts += ["".join(output.get("text", "")), html.strip() or data.get("text/plain", "")]
    return re.sub(r"\s+", " ", " ".join(parts).replace("−", "-"))


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    words = map(re.escape, plain(phrase).strip().split("{}"))
    figure = rf"({NUMBER}|{WORDED}|\b(?i:{WHOLE}))"
    return re.compile(r"(?<![\d.,+-])" + figure.join(words) + r"(?![\d%]|[.,/]\d)")


class Prose:
    """One lesson's prose, and what its claims file says of it."""

    def __init__(self, lesson: str, root: Path = ROOT) -> None:
        (notebook,) = (root / "notebooks").glob(f"{lesson}_*.ipynb")
        self.claims = f"tests/lessons/test_{lesson}_claims.py"
        self.sections = [Section(notebook.name)]
        self.code = self.output = ""
        for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code":
                self.code += source + "\n\n"
                self.output += _output_text(cell) + " "
                self.sections[-1].output += _numbers(_output_text(cell))
                self.sections[-1].code += _numbers(re.sub(r"#.*|(?<=\d)_", "", source))
                continue
            if heading := re.search(r"^## (.*)", source, re.MULTILINE):
                self.sections.append(Section(f"{notebook.name}, {heading[1]!r}"))
            self.sections[-1].text += plain(source) + " "
        self.sections += self._sources(lesson, root)

        path = root / self.claims
        tree = ast.parse(path.read_text(encoding="utf-8") if path.exists() else "")
        self.marked: list[str] = []
        self.tested: list[str] = []
        for node in ast.walk(tree):
            match node:
                case ast.Assign([ast.Name("SETTINGS" | "CREDITED")], phrases):
                    self.marked += ast.literal_eval(phrases)
                case ast.Call(ast.Name("says"), [ast.Constant(str(phrase)), *_]):
                    self.tested.append(phrase)

    def _sources(self, lesson: str, root: Path) -> Iterator[Section]:
        """The rows that name this lesson first, each with any text between it and the row above."""
        page = (root / "docs/sources.md").read_text(encoding="utf-8")
        for above, number, theirs, ours in re.findall(ROW, page):
            if number == lesson:
                about = plain(above) + "|"
                text = about + plain(f"{theirs}|{ours}")
                output = _numbers(self.output)
                yield Section("docs/sources.md", text, [], output, len(about), text.rindex("|"))

    def _find(self, phrase: str) -> list[tuple[Section, re.Match[str]]]:
        pattern = _pattern(phrase)
        return [(part, found) for part in self.sections for found in pattern.finditer(part.text)]

    def written(self, phrase: str) -> list[tuple[str, ...]]:
        """The figures at each `{}`, in each place that has this phrase."""
        return [found.groups() for _, found in self._find(phrase)]

    def says(self, phrase: str, *values: float) -> None:
        """Fail unless the prose has this phrase, with each value, rounded, in place of a `{}`."""
        places = self.written(phrase)
        assert places, f"The prose no longer says {phrase!r}. Reword that phrase in {self.claims}."
        for texts in places:
            for text, value in zip(texts, values, strict=True):
                assert Figure(text).rounds(value), (
                    f"In {phrase!r}, {text} should be {value:.6g}. "
                    "Correct the lesson or docs/sources.md, and read the sentence again."
                )

    def printed(self, phrase: str) -> list[float]:
        """The numbers at each `{}`, where the lesson's stored output first has this phrase."""
        found = _pattern(phrase).search(self.output)
        assert found, f"No cell prints {phrase!r}. Reword that phrase in {self.claims}."
        return [Figure(text).value for text in found.groups()]

    def lines(self, *names: str) -> int:
        """How many lines the lesson's cells take to define these functions."""
        found = re.findall(rf"(?m)^def (?:{'|'.join(names)})\(.*\n(?:\n* .*\n)+", self.code)
        return "".join(found).count("\n")

    def faults(self) -> list[str]:
        faults = []
        held: set[tuple[int, int]] = set()
        listed = Counter(self.marked)
        for phrase in {*listed, *self.tested}:
            places = self._find(phrase)
            held |= {(id(part), i) for part, found in places for i in range(*found.span())}
            if not places or listed[phrase] not in (0, len(places)):
                faults.append(
                    f"{self.claims} has {phrase!r} {listed[phrase] or 1} time(s), and the prose "
                    f"has it {len(places)}. Correct whichever is wrong."
                )
        for section in self.sections:
            for found in section.figures():
                if (id(section), found.end() - 1) in held or section.shows(found):
                    continue
                before = re.search(r"(\S+ ){0,3}\S*$", section.text[: found.start()][-60:])
                after = re.match(r"\S*( \S+){0,2}", section.text[found.end() :])
                assert before and after
                faults.append(f'{found[0]} in "{before[0]}{found[0]}{after[0]}" ({section.title})')
        return faults

    def report(self) -> str:
        """What is wrong and what to do, or nothing."""
        if not (faults := self.faults()):
            return ""
        advice = f"""
Nothing holds these figures. Correct each if it is wrong. If it is right, tie it in {self.claims}:
  a result:            says("loses {{}} a hand", -best.ev), in a test that takes `says`
  a cell's result:     says("loses {{}} a hand", *printed("loss {{}}")), which takes `printed` too
  a value you chose:   a few words round it in SETTINGS, such as "slide α up to 0.2"
  a source's figure:   a few words round it in CREDITED"""
        return "\n".join(faults) + advice


def lessons() -> list[str]:
    return sorted(path.name[:2] for path in (ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))


if __name__ == "__main__":
    reports = [Prose(number.zfill(2)).report() for number in sys.argv[1:] or lessons()]
    sys.exit("\n\n".join(filter(None, reports)) or None)
