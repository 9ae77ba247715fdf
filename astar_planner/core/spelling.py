"""Suggest the name that a user probably meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggestion(word: object, spellings: Iterable[object]) -> str:
    """Return "; did you mean ...?" with the nearest spelling, or nothing if none is near."""
    nearest = get_close_matches(str(word).lower(), [str(s) for s in spellings], n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
