"""The keys of the state that a client follows, found by their tags at no cost for the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from mano.channel.state import tag_of


class Watched:
    """A key is counted, since several parts of a program may watch it."""

    def __init__(self) -> None:
        self._counts = Counter[bytes]()
        self._by_tag = defaultdict[bytes, tuple[bytes, ...]](tuple)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._counts)

    def __contains__(self, key: bytes) -> bool:
        return key in self._counts

    def add(self, key: bytes) -> bool:
        """Say whether it is new."""
        self._counts[key] += 1
        if is_new := self._counts[key] == 1:
            self._by_tag[tag_of(key)] += (key,)
        return is_new

    def remove(self, key: bytes) -> bool:
        """Say whether nobody watches it now."""
        self._counts[key] -= 1
        if self._counts[key] > 0:
            return False
        del self._counts[key]
        tag = tag_of(key)
        if others := tuple(one for one in self._by_tag.pop(tag, ()) if one != key):
            self._by_tag[tag] = others
        return True

    def tagged(self, tags: Iterable[bytes]) -> Iterator[bytes]:
        return (key for tag in tags for key in self._by_tag.get(tag, ()))
