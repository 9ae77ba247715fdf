"""Suggest the name that a user probably meant.

Names are compared word by word. Two names that merely share a word, such as `wheel_radius` and
`robot_radius`, mean different things, however many letters they have in common.
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

_MOST_SUGGESTIONS = 3
_SHORTEST_STEM = 4
# As difflib counts them: one wrong letter in four gives 0.75, and one in ten gives 0.9.
_WORD_LIKENESS, _WHOLE_NAME_LIKENESS = 0.75, 0.9


def suggestion(typed: object, names: Iterable[object]) -> str:
    """Return "; did you mean ...?" if `typed` misspells or shortens a name, and else nothing."""
    text, known = str(typed), sorted(map(str, names), key=len)
    if misspelt := [name for name in known if is_misspelling(text, name)]:
        letters = "".join(sorted(_words(text)))
        meant = [max(misspelt, key=lambda name: _likeness(letters, "".join(sorted(_words(name)))))]
    else:
        meant = [name for name in known if _is_part_or_extension(text, name)]
    return f"; did you mean {' or '.join(map(repr, meant[:_MOST_SUGGESTIONS]))}?" if meant else ""


def is_misspelling(typed: str, name: str) -> bool:
    """Whether `typed` is `name`, apart from typing errors, separators and the order of words."""
    ours, theirs = _words(typed), _words(name)
    if len(ours) == len(theirs) and _all_among(ours, theirs) and _all_among(theirs, ours):
        return True
    return _likeness("".join(ours), "".join(theirs)) >= _WHOLE_NAME_LIKENESS


def _is_part_or_extension(typed: str, name: str) -> bool:
    """Whether `typed` is some of the words of `name`, or all of several and then more."""
    ours, theirs = _words(typed), _words(name)
    is_part = len("".join(ours)) >= _SHORTEST_STEM and _all_among(ours, theirs)
    return is_part or (len(theirs) > 1 and _all_among(theirs, ours))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _all_among(words: list[str], others: list[str]) -> bool:
    return all(any(_same_word(word, other) for other in others) for word in words)


def _same_word(a: str, b: str) -> bool:
    shorter, longer = sorted((a, b), key=len)
    if sorted(a) == sorted(b) or (len(shorter) >= _SHORTEST_STEM and longer.startswith(shorter)):
        return True
    # Another first letter usually makes another word, as in height and weight.
    same_start = a[0] == b[0] or shorter == longer[1:]
    return same_start and _likeness(a, b) >= _WORD_LIKENESS


def _likeness(a: str, b: str) -> float:
    return SequenceMatcher(None, a, b).ratio()
