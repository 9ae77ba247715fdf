"""Read YAML as a tree of text values, with errors that name the line and the cause."""

import re
from pathlib import Path
from typing import Any

import yaml

MAX_YAML_BYTES = 250_000

_HIDES_A_KEY = re.compile("(^|:)\N{NO-BREAK SPACE}")


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """Parses with libyaml, as ROS does, but builds the tree in Python.

    The C code that builds trees crashes the process on a deeply nested file.
    """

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
        raise ValueError(_describe_syntax_error(error, content)) from None
    except yaml.reader.ReaderError as error:
        raise ValueError(f"it is not UTF-8 text: byte {error.position}: {error.reason}") from None
    if root is None:
        raise ValueError("it is empty")
    _refuse_no_break_spaces(content)
    return root


def _refuse_no_break_spaces(content: bytes) -> None:
    """Text copied from web pages has them. As indentation or after a colon they hide a key."""
    token: Any
    for token in yaml.scan(content, _Loader):
        if getattr(token, "plain", False) and _HIDES_A_KEY.search(token.value):
            raise ValueError(
                f"line {token.start_mark.line + 1} holds a no-break space, which YAML does not "
                "take for a space"
            )


def _describe_syntax_error(error: yaml.MarkedYAMLError, content: bytes) -> str:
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


def as_items(node: yaml.Node, name: str) -> list[yaml.Node]:
    if not isinstance(node, yaml.SequenceNode):
        raise ValueError(f"line {node.start_mark.line + 1}: {name} must be a list")
    return list(node.value)


def as_text(node: yaml.Node, name: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError(f"{name} must be a single value, not a list or a section")
    return str(node.value).strip()
