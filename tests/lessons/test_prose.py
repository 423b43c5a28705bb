"""Every figure in a lesson's prose and in docs/sources.md is held, and a changed one is noticed."""

import json
import re

import pytest

from tools.prose import NUMBER, ROOT, ROW, Figure, Prose, lessons


@pytest.mark.parametrize("lesson", lessons())
def test_every_figure_is_tied(lesson):
    if report := Prose(lesson).report():
        pytest.fail(report, pytrace=False)


def test_every_line_of_the_sources_page_belongs_to_a_lesson():
    page = (ROOT / "docs/sources.md").read_text(encoding="utf-8")
    assert {number for _, number, *_ in re.findall(ROW, page)} <= set(lessons())
    assert not re.search(NUMBER, page.rpartition("|")[2])


@pytest.mark.slow
@pytest.mark.parametrize("lesson", lessons())
def test_a_slip_in_the_last_digit_of_any_figure_is_noticed(lesson):
    prose = Prose(lesson)
    said = {phrase: prose.written(phrase) for phrase in prose.tested}
    for section in prose.sections:
        text = section.text
        for found in list(section.figures()):
            if not re.fullmatch(NUMBER, found[0]):
                continue
            last = found.end() - 1 - found[0].endswith("%")
            digit = "8" if text[last] == "9" else str(int(text[last]) + 1)
            section.text = text[:last] + digit + text[last + 1 :]
            if any(other.start() == found.start() for other in section.figures()):
                assert prose.faults() or any(prose.written(p) != said[p] for p in said), found
        section.text = text


@pytest.fixture
def lesson(tmp_path):
    def write(text, code="", output="", claims="", row=""):
        cells = [
            {"cell_type": "code", "source": code, "outputs": [{"text": output}]},
            {"cell_type": "markdown", "source": text},
        ]
        for name, content in {
            "notebooks/01_a.ipynb": json.dumps({"cells": cells}),
            "tests/lessons/test_01_claims.py": claims,
            "docs/sources.md": row + "\n",
        }.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        return Prose("01", tmp_path)

    return write


@pytest.mark.parametrize(
    ("text", "cell", "tied"),
    [
        ("It loses 0.043.", {"output": "ev -0.04311"}, True),
        ("Its ev is +0.043.", {"output": "ev -0.04311"}, False),
        ("It loses 0.044.", {"output": "ev -0.04311"}, False),
        ("It loses 0.043.", {"output": "ev -0.04311, or -0.044"}, False),
        ("It loses 0.04.", {"output": "ev -0.04311"}, False),
        ("It wins 31.7%.", {"output": "ev -0.317"}, False),
        ("## Later\nIt loses 0.043.", {"output": "ev -0.04311"}, False),
        ("Play 300,000 hands at $\\alpha = 0.2$.", {"code": "train(300_000, 0.2)"}, True),
        ("There are 15 ways.", {}, False),
        ("1. Hit 16 against 10, as in lesson 03 and section 5.1 (1989), with `x = 0.7`.", {}, True),
        ("It loses four times as much.", {"code": "4"}, False),
        ("About 4.", {"code": "n = 4"}, False),
        ("It stops half of the time.", {}, False),
        ("Time: about 15 minutes. The third of two players plays the first half.", {}, True),
    ],
)
def test_a_cell_holds_a_figure_only_if_it_is_near_and_leaves_no_doubt(lesson, text, cell, tied):
    assert (lesson(text, **cell).faults() == []) == tied


def test_a_wrong_result_is_named_with_its_right_value(lesson):
    prose = lesson("It loses **4.4%** of\neach bet.", claims='says("loses {} of each", x)')
    assert prose.faults() == []
    prose.says("loses {} of each", 0.0436)
    with pytest.raises(AssertionError, match=r"4\.4% should be 0\.0431"):
        prose.says("loses {} of each", 0.0431)
    with pytest.raises(AssertionError, match="no longer says"):
        prose.says("wins {}", 0.0436)


def test_a_setting_is_marked_once_for_each_place(lesson):
    claims = 'SETTINGS = ["α = 0.1", "α = 0.1", "α = 0.2"]'
    assert lesson("α = 0.1, α = 0.1, α = 0.2", claims=claims).report() == ""
    assert "the prose has it 2" in lesson("α = 0.1, α = 0.2, α = 0.2", claims=claims).report()
    assert "SETTINGS" in lesson("α = 0.15", claims='SETTINGS = ["α = 0.1"]').report()


def test_our_output_never_stands_for_a_sources_figure(lesson):
    (fault,) = lesson("", output="0.73", row="| its AUC | 01 | 0.73 † | 0.73 |").faults()
    assert fault.startswith('0.73 in "its AUC | 0.73 †')


def test_a_figure_is_compared_to_its_last_digit():
    assert Figure("1,000").rounds(1000.4) and not Figure("1,000").rounds(1001)
    assert Figure("8/13").rounds(8 / 13) and not Figure("8/13").rounds(0.615)


@pytest.mark.parametrize(
    ("value", "right", "neighbours"),
    [
        (0.58, "three times in five", ["two times in five", "three times in four", "half"]),
        (0.047, "One hand in 21", ["One hand in 22", "one hand in twenty"]),
        (0.35, "a third", ["a quarter", "a half", "two thirds"]),
        (0.01, "once in a hundred", ["once in a thousand", "a twentieth"]),
        (2.2, "twice", ["three times", "half"]),
        (10_000, "ten thousand times", ["a thousand times", "ten times"]),
        (4.3, "four", ["five", "3"]),
    ],
)
def test_words_are_compared_closely_enough_that_a_neighbour_fails(lesson, value, right, neighbours):
    assert lesson(f"It is about {right} of it.").faults()
    lesson(f"It is about {right} of it.").says("about {} of it", value)
    for wrong in neighbours:
        with pytest.raises(AssertionError, match="should be"):
            lesson(f"It is about {wrong} of it.").says("about {} of it", value)
