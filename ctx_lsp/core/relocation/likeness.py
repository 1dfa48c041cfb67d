"""How alike two lines are, and how much that says."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

# `parseHTTPHeader_2` is parse, HTTP, Header and 2, so that half a name still counts.
_TERM = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\s_]")
_SAMPLE = 400  # lines a version from which the rarity of terms is judged
_MAX_WIDTH = 400
_FULL_WEIGHT = 16  # letters and digits; a line with fewer says less
_LEAST_WEIGHT = 0.15


class Profile(NamedTuple):
    text: str
    terms: dict[str, float]  # a unit vector
    weight: float


class Likeness:
    """Compares lines of two versions of a file: half by characters, half by their rarer terms."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        from rapidfuzz.distance import Indel

        self._by_characters = Indel.normalized_similarity
        sample = [line for side in (old, new) for line in side[:: len(side) // _SAMPLE + 1]]
        self._sample_size = len(sample)
        self._lines_with = Counter(term for line in sample for term in _terms(line))
        self._profiles: dict[str, Profile] = {}

    def profile(self, line: str) -> Profile:
        if line not in self._profiles:
            rarity = {
                term: math.log(1 + self._sample_size / (1 + self._lines_with[term]))
                for term in _terms(line)
            }
            length = math.hypot(*rarity.values())
            text = "".join(line.split())[:_MAX_WIDTH]
            letters = sum(map(str.isalnum, text))
            self._profiles[line] = Profile(
                text,
                {term: value / length for term, value in rarity.items()},
                max(_LEAST_WEIGHT, min(1, letters / _FULL_WEIGHT)),
            )
        return self._profiles[line]

    def between(self, old: Profile, new: Profile) -> float:
        """From 0 to 1."""
        if old.text == new.text:
            return 1
        mine, theirs = old.terms, new.terms
        cosine = sum([value * theirs[term] for term, value in mine.items() if term in theirs])
        return (self._by_characters(old.text, new.text) + cosine) / 2


class Equality(Likeness):
    """For lines that are opaque hashes."""

    def __init__(self) -> None:
        pass

    def profile(self, line: str) -> Profile:
        return Profile(line, {}, 0.4)

    def between(self, old: Profile, new: Profile) -> float:
        return old.text == new.text


def _terms(line: str) -> list[str]:
    return list(dict.fromkeys(map(str.lower, _TERM.findall(line.lstrip()[:_MAX_WIDTH]))))
