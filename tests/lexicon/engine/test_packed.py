import numpy as np
import pytest
from django.utils.safestring import SafeString

from lexicon.engine import packed
from lexicon.engine.packed import PackedDict, PackedList
from lexicon.engine.snapshot import Listing


def test_list_gives_back_its_values():
    values = [("香烟", "𠮷"), (), (np.str_("a"), SafeString("b"))]
    stored = PackedList(values, tuple[str, ...])
    assert [stored[index] for index in range(3)] == values


@pytest.mark.parametrize("hashing", [hash, len], ids=["usual", "colliding"])
def test_dict_gives_back_its_values_and_no_others(monkeypatch, hashing):
    monkeypatch.setattr(packed, "hash", hashing, raising=False)
    entries = {f"词{n}": Listing(f"词{n}", "advert", "block", scenes=("chat",), live_since=n / 3) for n in range(200)}
    stored = PackedDict(entries, Listing)
    assert {word: stored[word] for word in entries} == entries
    for absent in ("", "词x", "a much longer word"):
        with pytest.raises(KeyError):
            stored[absent]
