import json
import re
from pathlib import Path

import pytest

from lexicon.engine import Matcher, Term

CASES = Path(__file__).with_name("cases")


def listed_cases():
    cases = map(json.loads, (CASES / "matcher.jsonl").read_text(encoding="utf-8").splitlines())
    return [pytest.param(case, id=case["id"]) for case in cases]


def marked_cases():
    sections = re.split(r"^\[(.+)\]$", (CASES / "disguises.txt").read_text(encoding="utf-8"), flags=re.MULTILINE)
    known_miss = pytest.mark.xfail(reason="word frequencies alone favour the other reading", strict=True)
    return [
        pytest.param(*line.split("|"), id=f"{name}-{number}", marks=[known_miss] if name == "known-misses" else [])
        for name, lines in zip(sections[1::2], sections[2::2], strict=True)
        for number, line in enumerate(lines.strip().splitlines(), 1)
    ]


@pytest.mark.parametrize("case", listed_cases())
def test_listed_case(case):
    terms = [Term(t["word"], tuple(t.get("requires", ())), tuple(t.get("unless", ()))) for t in case["lexicon"]]
    hits = Matcher(terms, allow=case["allow"]).find(case["text"])
    assert sorted((hit.word, hit.start, hit.end) for hit in hits) == sorted(
        (hit["word"], hit["start"], hit["end"]) for hit in case["expect"]
    )


@pytest.mark.parametrize(("word", "marked"), marked_cases())
def test_marked_case(word, marked):
    text = re.sub("[{}]", "", marked)
    for hit in reversed(Matcher([Term(word)]).find(text)):
        text = f"{text[: hit.start]}{{{text[hit.start : hit.end]}}}{text[hit.end :]}"
    assert text == marked
