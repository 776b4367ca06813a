"""The arrays of `layout.Language`: characters, jieba's dictionary and disguises."""

import math
import unicodedata
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import emoji
import numpy as np

from lexicon.engine.folding import CURLY_APOSTROPHES, code_points, decode, encode, fold_table, ligatures, syllable_names
from lexicon.engine.kernels import layout
from lexicon.engine.kernels.layout import FIRST_SYLLABLE
from lexicon.engine.kernels.trie import build_pairs, build_trie, first_nodes
from lexicon.engine.tables.conventions import STROKES
from lexicon.engine.tables.disguises import PLAIN_SIGN, Disguises
from lexicon.engine.tables.packing import pack_readings

MODERN_WORD_COUNT = 2000
RARE_CHARACTER_COUNT = 300  # within all words
HIGHEST_SURPRISAL = 16.0
# Only Han text has a language model. Any other character has the surprisal of its category.
SURPRISALS = {
    layout.HAN: HIGHEST_SURPRISAL,
    **dict.fromkeys((layout.LETTER, layout.DIGIT, layout.STROKE, layout.SYMBOL), PLAIN_SIGN),
    **dict.fromkeys((layout.FOREIGN, layout.EMOJI), 10.0),
}


def build() -> dict[str, np.ndarray]:
    words, counts = _word_counts()
    points, bounds = code_points(words)
    frequencies = np.bincount(points, np.repeat(counts, np.diff(bounds)), FIRST_SYLLABLE)
    dictionary, word_nodes = build_trie(words)
    surprisals = math.log(counts.sum()) - np.log(counts)
    dictionary["value"][word_nodes] = surprisals * 100

    characters = np.zeros(FIRST_SYLLABLE, layout.CHARACTER)
    characters["category"] = _categories()
    for category, surprisal in SURPRISALS.items():
        characters["surprisal"][characters["category"] == category] = surprisal
    is_han = characters["category"] == layout.HAN
    single = (np.diff(bounds) == 1) & is_han[points[bounds[:-1]]]
    characters["surprisal"][points[bounds[:-1][single]]] = np.minimum(surprisals[single], HIGHEST_SURPRISAL)
    characters["is_rare"] = is_han & (frequencies < RARE_CHARACTER_COUNT)
    characters["word_node"] = first_nodes(dictionary, FIRST_SYLLABLE)

    disguises = Disguises({chr(point): frequencies[point] for point in np.flatnonzero(is_han & (frequencies > 0))})
    symbols = {name: FIRST_SYLLABLE + index for index, name in enumerate(syllable_names())}
    characters["symbol"] = np.arange(FIRST_SYLLABLE)
    characters["symbol"][list(map(ord, disguises.sounds))] = [symbols[s[0]] for s in disguises.sounds.values()]
    tables = pack_readings(list(disguises.readings()), symbols, characters)

    polyphones = [
        character + "".join(chr(symbols[sound]) for sound in sounds)
        for character in list(disguises.living)
        if len(sounds := disguises.modern_sounds(character)) > 1
    ]
    tables |= {"characters": characters, "dictionary": dictionary, "word_pairs": build_pairs(points, bounds)}
    return tables | _folding() | {"polyphones": np.array(polyphones)}


def _folding() -> dict[str, np.ndarray]:
    fold = fold_table().copy()
    fold[[point for point in range(0x3001) if chr(point).isspace()]] = ord(" ")
    fold[np.isin(fold, encode(CURLY_APOSTROPHES))] = ord("'")
    fold[list(ligatures())] = layout.FIRST_LIGATURE + np.arange(len(ligatures()))
    spelled_out = np.array(list(ligatures().values()))
    return {"fold": fold, "ligatures": spelled_out.view(np.uint32).reshape(len(spelled_out), -1)}


def _word_counts() -> tuple[list[str], np.ndarray]:
    # Found without importing jieba, which is slow and warns of its own use of pkg_resources.
    jieba = find_spec("jieba")
    assert jieba and jieba.origin
    fields = Path(jieba.origin).with_name("dict.txt").read_text(encoding="utf-8").split()
    counts: Counter[str] = Counter()
    for word, count in zip(decode(fold_table()[encode(" ".join(fields[::3]))]).split(" "), fields[1::3], strict=True):
        if len(word) <= layout.LONGEST_DICTIONARY_WORD:
            counts[word] += int(count)
    for word in Path(__file__).with_name("modern_words.txt").read_text(encoding="utf-8").partition("\n")[2].split():
        counts[word] = max(counts[word], MODERN_WORD_COUNT)
    # The commonest words go into the trie first, and so are found in the first slot that is tried.
    commonest = dict(counts.most_common())
    return list(commonest), np.array(list(commonest.values()))


def _categories() -> np.ndarray:
    by_class = {"Lo": layout.FOREIGN, "Lm": layout.FOREIGN, "Mn": layout.FOREIGN, "Mc": layout.FOREIGN}
    by_class |= dict.fromkeys(("Ll", "Lu", "Lt"), layout.LETTER) | {"Nd": layout.DIGIT}
    by_class |= dict.fromkeys(("Ps", "Pe", "Pi", "Pf"), layout.BRACKET)
    categories = np.array([by_class.get(unicodedata.category(chr(p)), layout.SYMBOL) for p in range(0x20000)], "u1")
    categories = np.concatenate([categories, np.full(FIRST_SYLLABLE - len(categories), layout.HAN, "u1")])
    categories[0x3400:0xA000] = categories[0xF900:0xFB00] = categories[0x2E80:0x2FE0] = layout.HAN
    categories[[ord(picture) for picture in emoji.EMOJI_DATA if len(picture) == 1]] = layout.EMOJI
    categories[-1] = layout.SYMBOL  # stands for everything past the table's end
    for members, category in (
        (STROKES, layout.STROKE),
        ("\"'", layout.BRACKET),
        ("、", layout.DOT),
        (",.;:!?。…—", layout.CLAUSE),
        ("\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\u2028\u2029", layout.SPACE),
    ):
        categories[encode(members)] = category
    return categories
