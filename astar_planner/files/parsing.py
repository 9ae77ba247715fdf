"""What the readers of map and parameter files share: YAML, typed values, and one-line errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

MAX_YAML_BYTES = 250_000

FileName = str | PathLike[str]


@contextmanager
def reading(name: FileName) -> Iterator[Path]:
    """Yield the file's path, and turn every fault in it into a `ValueError` that names it."""
    if not isinstance(name, str | PathLike):
        raise ValueError(f"a file name must be text or a path, not {name!r:.80}")
    try:
        yield Path(name).expanduser()
    except OSError as error:
        raise ValueError(f"{name}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{name}: it is not UTF-8 text") from None
    except RecursionError:
        raise ValueError(f"{name}: it is nested too deeply") from None
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"{name}: {error}") from None


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """libyaml's parser, as in ROS, under Python's composer, which deep nesting cannot crash."""

    def __init__(self, stream: bytes) -> None:
        yaml.CBaseLoader.__init__(self, stream)
        yaml.composer.Composer.__init__(self)


def read_yaml(path: Path) -> yaml.Node:
    """Return the file's tree with every value still text, so that 5e-2 and "0.05" are alike."""
    with path.open("rb") as file:
        content = file.read(MAX_YAML_BYTES + 1)
    if len(content) > MAX_YAML_BYTES:
        raise ValueError(f"it is too large for a YAML file; the limit is {MAX_YAML_BYTES:,} bytes")
    try:
        root: yaml.Node | None = yaml.compose(content, _Loader)
    except yaml.MarkedYAMLError as error:
        raise ValueError(_syntax_fault(error, content)) from None
    except yaml.reader.ReaderError as error:
        raise ValueError(f"it is not UTF-8 text: byte {error.position}: {error.reason}") from None
    if root is None:
        raise ValueError("it is empty")
    return root


def _syntax_fault(error: yaml.MarkedYAMLError, content: bytes) -> str:
    index = error.problem_mark.line if error.problem_mark else 0
    line = b"".join(content.splitlines()[index : index + 1]).decode(errors="replace")
    cause = ", ".join(filter(None, (error.context, error.problem)))
    if "\t" in line:
        cause = "indent with spaces, not tabs"
    elif "\N{NO-BREAK SPACE}".encode() in content:
        cause += "; the file holds a no-break space, which YAML does not take for a space"
    return f"line {index + 1} is not valid YAML ({cause}): {line[:60]!r}"


def entries(node: yaml.Node, name: str) -> list[tuple[str, yaml.Node]]:
    """Return a mapping's keys and values in the file's order, repeated keys included."""
    if not isinstance(node, yaml.MappingNode):
        found = f"{node.value[:60]!r}" if isinstance(node, yaml.ScalarNode) else "a list"
        raise ValueError(f"{name} must hold lines of the form 'key: value', not {found}")
    return [(as_text(key, "a key"), value) for key, value in node.value]


def keep_once(values: dict[str, Any], name: str, value: Any) -> None:
    """Store `value`, unless `name` already has a different one: which was meant is a guess."""
    if values.setdefault(name, value) is not value and values[name] != value:
        raise ValueError(f"{name} is given twice, as {values[name]!r} and as {value!r}")


def as_text(node: yaml.Node, name: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError(f"{name} must be a single value, not a list or a section")
    return str(node.value).strip()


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
