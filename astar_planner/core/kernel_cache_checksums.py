"""Checksums of cached kernels. Without them Numba would load and run damaged machine code.

Each kernel has its own checksum, so adding or losing one kernel leaves the others usable. The
checksum is the name of an empty file, which is created in one step and needs no free space.
"""

import hashlib
from collections import defaultdict
from pathlib import Path

_INDEX, _CODE, _CHECKSUM = ".nbi", ".nbc", ".checksum"


def delete_damaged_kernels(folder: Path) -> None:
    """Delete all files of each kernel that does not match its checksum, or has none."""
    for kernel, files in _files_by_kernel(folder).items():
        if _checksum_file(kernel, files) not in files:
            for file in files:
                file.unlink()


def record_checksums(folder: Path) -> None:
    """Record the checksum of each kernel in `folder`, in place of any older one."""
    for kernel, files in _files_by_kernel(folder).items():
        current = _checksum_file(kernel, files)
        current.touch()
        for file in files:
            if file.suffix == _CHECKSUM and file != current:
                file.unlink()


def _files_by_kernel(folder: Path) -> dict[Path, list[Path]]:
    """Group `KERNEL.nbi`, `KERNEL.1.nbc`, `KERNEL.2.nbc` and `KERNEL.DIGITS.checksum`."""
    files = defaultdict(list)
    for file in sorted(folder.rglob("*")):
        if file.suffix == _INDEX:
            files[file.with_suffix("")].append(file)
        elif file.suffix in (_CODE, _CHECKSUM):
            files[file.with_suffix("").with_suffix("")].append(file)
    return files


def _checksum_file(kernel: Path, files: list[Path]) -> Path:
    digest = hashlib.sha256()
    for file in files:
        if file.suffix != _CHECKSUM:
            digest.update(file.name.encode() + file.read_bytes())
    return kernel.with_name(f"{kernel.name}.{digest.hexdigest()[:16]}{_CHECKSUM}")
