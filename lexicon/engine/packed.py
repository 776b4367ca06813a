"""Many small values in one block of memory, each decoded when it is asked for.

As objects, a large lexicon takes several times the room, and lies scattered among what building it has freed, so that
none of that goes back to the system.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping

import msgspec


class PackedList[Value]:
    def __init__(self, values: Iterable[Value], kind: type[Value]) -> None:
        encoder = msgspec.msgpack.Encoder(enc_hook=str.__str__)  # for subclasses of str, which `str` may not convert
        self._decoder = msgspec.msgpack.Decoder(kind)
        self._data, self._bounds = bytearray(), array("Q", [0])
        for value in values:
            self._data += encoder.encode(value)
            self._bounds.append(len(self._data))

    def __getitem__(self, index: int) -> Value:
        return self._decoder.decode(self._data[self._bounds[index] : self._bounds[index + 1]])


class PackedDict[Value]:
    def __init__(self, values: Mapping[str, Value], kind: type[Value]) -> None:
        keys = sorted(values, key=hash)
        self._hashes = array("q", map(hash, keys))
        self._items = PackedList(((key, values[key]) for key in keys), tuple[str, kind])  # type: ignore[valid-type]

    def __getitem__(self, key: str) -> Value:
        index = bisect_left(self._hashes, hash(key))
        while index < len(self._hashes) and self._hashes[index] == hash(key):
            stored, value = self._items[index]
            if stored == key:
                return value
            index += 1
        raise KeyError(key)
