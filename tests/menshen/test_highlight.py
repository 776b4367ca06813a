import html
import random
import re

from menshen.support.highlight import highlight


def test_overlapping_spans_share_a_mark():
    assert highlight("a<b>", [(0, 2, "hit"), (1, 3, "clue")]) == (
        '<mark class="hit">a</mark><mark class="hit clue">&lt;</mark><mark class="clue">b</mark>&gt;'
    )


def test_the_text_stays_whole_and_stays_text():
    chance = random.Random(0)
    for _ in range(200):
        text = "".join(chance.choices("<>&\"'a中😀", k=chance.randrange(12)))
        spans = [(*sorted(chance.choices(range(len(text) + 1), k=2)), "hit") for _ in range(3)]
        shown = re.sub('<mark class="hit">|</mark>', "", highlight(text, spans))
        assert ("<" in shown, html.unescape(shown)) == (False, text)
