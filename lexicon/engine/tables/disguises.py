"""Every short string that may stand for one character, and what reading it that way costs.

A cost is roughly the surprisal, in nats, of someone who means the character choosing this disguise of it. It is
set against the surprisal of the disguise as plain text. That is fixed, and low, for letters and signs, so the cost of
one that is telling among Han characters can be negative.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import emoji
from confusable_homoglyphs.confusables import confusables_data

from lexicon.engine.folding import fold_table
from lexicon.engine.kernels.layout import FIRST_SYLLABLE
from lexicon.engine.tables import conventions
from lexicon.engine.tables.shapes import Shapes
from lexicon.engine.tables.sounds import all_readings, living_readings

# Counts within all of the dictionary's words. A disguise of shape stands for a common character. A loose resemblance
# alone counts only if it is to a familiar one, and is not looked for in an everyday one.
COMMON_COUNT, FAMILIAR_COUNT, EVERYDAY_COUNT = 20, 300, 10_000
NO_SOUND = [""]

SAME_SOUND, OTHER_READING, ARCHAIC_READING, NEAR_SOUND = 5.5, 6.5, 8.0, 8.0
# By the relation between the shapes: when the sounds are the same, near, and unrelated.
SHAPE_COSTS = {
    "variant": (2.0, 2.5, 3.0),
    "twin": (3.0, 3.5, 4.0),
    "part": (3.5, 4.5, 6.0),
    "series": (3.5, 5.0, 7.5),
    "cousin": (3.5, 5.0, 7.5),
}
SPLIT_COSTS = {2: 5.0, 3: 11.0}
NUMERAL, AS_DIGIT, SPOKEN_SIGN, HAN_AS_SIGN = 1.0, 3.0, -4.0, 2.0
EMOJI_READING, EMOJI_NAME, BY_SOUND = -0.5, 2.0, 1.5
LEET = 2.0
PLAIN_SIGN = 4.0  # the surprisal of a letter, digit or sign as plain text
PINYIN, PINYIN_LETTER, INITIAL = -7.0, 3.0, -1.5


class Reading(NamedTuple):
    """`written` may stand for `character`; or, where that is empty, for any character read as `syllable`."""

    written: str
    syllable: str
    character: str
    cost: float
    kind: str


class Disguises:
    """The readings, route by route. `frequencies` are the counts of Han characters."""

    def __init__(self, frequencies: dict[str, float]) -> None:
        common, self._familiar, self._everyday = (
            {character for character, count in frequencies.items() if count >= least}
            for least in (COMMON_COUNT, FAMILIAR_COUNT, EVERYDAY_COUNT)
        )
        self._fold_table = fold_table()[:FIRST_SYLLABLE].tolist()
        self.sounds = all_readings()
        self.living = living_readings()
        # A rare simplified form often lacks the readings of its traditional one.
        for character, sounds in list(self.sounds.items()):
            self.sounds.setdefault(self.fold(character), sounds)
        self._syllables = {sound for character in common for sound in self.modern_sounds(character)}
        self._near = {sound: _near_sounds(sound) & self._syllables for sound in self._syllables}
        self._shapes = Shapes(self.fold, common)

    def fold(self, text: str) -> str:
        return text.translate(self._fold_table)

    def modern_sounds(self, character: str) -> list[str]:
        sounds = self.sounds.get(character, [])
        return sounds[:1] + [sound for sound in sounds[1:] if sound in self.living[character]]

    def readings(self) -> Iterator[Reading]:
        for route in (self._homophones, self._lookalikes, self._pinyin, self._signs, self._emoji, self._latin):
            yield from route()
        for parts, whole in self._shapes.splits():
            for written in product(*(part + conventions.PART_LOOKALIKES.get(part, "") for part in parts)):
                yield self._as_character("".join(written), whole, SPLIT_COSTS[len(parts)], "split")

    def _as_character(self, written: str, character: str, cost: float, kind: str) -> Reading:
        return Reading(written, self.sounds.get(character, NO_SOUND)[0], character, cost, kind)

    def _as_spoken(self, written: str, character: str, cost: float, kind: str) -> Iterator[Reading]:
        reading = self._as_character(written, character, cost, kind)
        yield reading
        if reading.syllable:
            yield reading._replace(character="", cost=cost + BY_SOUND)

    def _homophones(self) -> Iterator[Reading]:
        for written, sounds in self.sounds.items():
            if self.fold(written) != written:
                continue
            yield Reading(written, sounds[0], "", SAME_SOUND, "homophone")
            for sound in sounds[1:]:
                cost = OTHER_READING if sound in self.living[written] else ARCHAIC_READING
                if cost == OTHER_READING or written not in self._everyday:
                    yield Reading(written, sound, "", cost, "homophone")
            for sound in self._near.get(sounds[0], ()):
                yield Reading(written, sound, "", NEAR_SOUND, "homophone")

    def _lookalikes(self) -> Iterator[Reading]:
        for written, meant, relation in self._shapes.resemblances():
            same, near, unrelated = SHAPE_COSTS[relation]
            sounds, sound = self.sounds.get(written, NO_SOUND), self.sounds.get(meant, NO_SOUND)[0]
            if sound == sounds[0]:
                yield Reading(written, sound, meant, same, "lookalike" if relation == "variant" else "homophone")
            elif relation in ("variant", "twin") or (written not in self._everyday and meant in self._familiar):
                is_near = sound in sounds or _rhyme(sound) == _rhyme(sounds[0])
                yield Reading(written, sound, meant, near if is_near else unrelated, "lookalike")

    def _pinyin(self) -> Iterator[Reading]:
        for syllable in self._syllables:
            yield Reading(syllable[0], syllable, "", INITIAL, "initials")
            if len(syllable) == 1:
                continue
            for spelling in {syllable, syllable.replace("v", "u")}:
                for written in (spelling, *(spelling + tone for tone in "1234")):
                    yield Reading(written, syllable, "", PINYIN + PINYIN_LETTER * len(written), "pinyin")

    def _signs(self) -> Iterator[Reading]:
        for digits, numerals in conventions.NUMERALS.items():
            yield from self._as_spoken(digits, numerals[0], NUMERAL + PLAIN_SIGN * (len(digits) - 1), "digits")
            for numeral in numerals:
                if len(digits) == 1:
                    yield Reading(numeral, "", digits, AS_DIGIT, "digits")
                for other in numerals.replace(numeral, ""):
                    yield self._as_character(numeral, other, SHAPE_COSTS["twin"][0], "digits")
        for character, signs in conventions.SPOKEN_SIGNS.items():
            for sign in signs.split():
                cost = HAN_AS_SIGN if sign in self.sounds else SPOKEN_SIGN + PLAIN_SIGN * (len(sign) - 1)
                yield from self._as_spoken(sign, character, cost, "homophone")

    def _emoji(self) -> Iterator[Reading]:
        emoji.config.load_language("zh")
        for picture, names in emoji.EMOJI_DATA.items():
            name = names.get("zh", "").strip(":")
            if len(picture) == 1 and len(name) == 1:
                yield from self._as_spoken(picture, name, EMOJI_READING, "emoji")
            elif len(picture) == 1 and len(name) <= 3:
                yield from (self._as_character(picture, character, EMOJI_NAME, "emoji") for character in name)
        for pictures, characters in conventions.EMOJI_READINGS.items():
            for picture in pictures:
                for character in characters:
                    yield from self._as_spoken(picture, character, EMOJI_READING, "emoji")

    def _latin(self) -> Iterator[Reading]:
        for letter, spellings in conventions.LEET.items():
            yield from (Reading(written, "", letter, LEET, "leet") for written in spellings.split())
        lookalikes = defaultdict(str, conventions.LATIN_LOOKALIKES)
        for letter in "abcdefghijklmnopqrstuvwxyz":
            for twin in confusables_data.get(letter, []) + confusables_data.get(letter.upper(), []):
                if len(twin["c"]) == 1 and not self.fold(twin["c"]).isascii():
                    lookalikes[letter] += self.fold(twin["c"])
            lookalikes[letter] += chr(ord("🇦") + ord(letter) - ord("a"))
            yield from (Reading(written, "", letter, 0, "confusable") for written in lookalikes[letter])
        # Unicode files the strokes that look like both "l" and "I" under the first.
        yield from (Reading(written, "", "i", 0, "confusable") for written in lookalikes["l"][:-1])


def _near_sounds(syllable: str) -> set[str]:
    near = set()
    for one, other in (*conventions.MERGED_ONSETS, *map(reversed, conventions.MERGED_ONSETS)):
        if syllable.startswith(one):
            near.add(other + syllable.removeprefix(one))
    for one, other in (*conventions.MERGED_ENDINGS, *map(reversed, conventions.MERGED_ENDINGS)):
        if syllable.endswith(one):
            near.add(syllable.removesuffix(one) + other)
    return near


@cache
def _rhyme(syllable: str) -> str:
    return syllable.lstrip("bpmfdtnlgkhjqxzcsryw").removesuffix("g")
