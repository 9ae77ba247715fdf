"""Turn whatever goes wrong with a file into a one-line `ValueError` that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

FileName = str | PathLike[str]


@contextmanager
def naming_errors(name: FileName) -> Iterator[Path]:
    """Yield the file's path. An error in the block becomes a `ValueError` that names the file."""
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
