"""Convert a value's text to a number or a boolean, and refuse a value that is given twice."""

from typing import Any


def as_number(text: str, name: str) -> float:
    try:
        return float(text)
    except ValueError:
        hint = "; write decimals with a point and no commas" if "," in text else ""
        raise ValueError(f"{name} must be a number, not {text!r:.60}{hint}") from None


def as_boolean(text: str, name: str) -> bool:
    if text.lower() in ("true", "yes", "y", "on", "1", "1.0"):
        return True
    if text.lower() in ("false", "no", "n", "off", "0", "0.0"):
        return False
    raise ValueError(f"{name} must be true or false (or 1 or 0), not {text!r:.60}")


def keep_once(values: dict[str, Any], name: str, value: Any) -> None:
    """Store `value` under `name`. Raise `ValueError` if `name` already has a different value."""
    if values.setdefault(name, value) is not value and values[name] != value:
        raise ValueError(f"{name} is given twice, as {values[name]!r} and as {value!r}")
