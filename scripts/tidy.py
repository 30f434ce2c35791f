#!/usr/bin/env python3
"""Runs clang-tidy on the given sources, and on those that include the given headers.

A clean result is remembered in the user's cache folder, under a hash of the tool, its
configuration, the compile command and every file that the compiler read. Checkouts share it.
"""

import contextlib
import functools
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "irfarm" / "clang-tidy"
JOBS = len(os.sched_getaffinity(0))
# A GCC build leaves precompiled headers that clang cannot read.
TIDY = ["clang-tidy-22", "--quiet", "--extra-arg=-Wno-ignored-gch"]
# The figures command compiles these itself, so the build does not know them.
STANDALONE = [ROOT / "benchmarks" / name for name in ("subject.cpp", "slower.cpp")]
BUNDLED = ("benchmarks", "compiler", "runtime")


@dataclass(frozen=True)
class Unit:
    """One entry of compile_commands.json."""

    source: Path
    command: str

    @property
    def output(self) -> str:
        words = shlex.split(self.command)
        return words[words.index("-o") + 1]


def read_units() -> list[Unit]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return [Unit(Path(entry["file"]).resolve(), entry["command"]) for entry in entries]


def expected_in_build(source: Path) -> bool:
    harness_only = "IRFARM_HARNESS_ONLY:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
    bundled = any(source.is_relative_to(ROOT / folder) for folder in BUNDLED)
    return source not in STANDALONE and not (harness_only and bundled)


@functools.cache
def locate(name: str) -> Path:
    return (BUILD / name).resolve()


def files_read(units: list[Unit]) -> dict[Unit, set[Path]]:
    """What the compiler read for each unit, through its precompiled header too."""
    listing = subprocess.check_output(["ninja", "-t", "deps"], cwd=BUILD, text=True)
    reads: dict[Path, set[Path]] = {}
    for block in filter(None, listing.split("\n\n")):
        title, *names = block.splitlines()
        reads[locate(title.rpartition(": #deps")[0])] = {locate(name.strip()) for name in names}

    def of(unit: Unit) -> set[Path]:
        files = reads[locate(unit.output)] | {unit.source}
        for word in shlex.split(unit.command):
            if word.endswith("cmake_pch.hxx"):
                for suffix in (".pch", ".gch"):
                    files |= reads.get(locate(word + suffix), set())
        return {file for file in files if file.suffix not in (".pch", ".gch")}

    return {unit: of(unit) for unit in units}


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(bytes(ROOT), b"<root>")).hexdigest()


@functools.cache
def digest_file(path: Path) -> str:
    return digest(bytes(path) + b"\0" + path.read_bytes())


@functools.cache
def digest_tool() -> str:
    return digest_file(Path(shutil.which(TIDY[0]) or TIDY[0])) + " ".join(TIDY)


def stamp_of(unit: Unit, reads: set[Path]) -> Path:
    folders = {folder for file in reads if file.is_relative_to(ROOT) for folder in file.parents}
    configs = {folder / ".clang-tidy" for folder in folders if (folder / ".clang-tidy").exists()}
    parts = [digest_tool(), unit.command, *sorted(map(digest_file, reads | configs))]
    return CACHE / digest("\n".join(parts).encode())


def tidy(source: Path, *options: str) -> bool:
    result = subprocess.run([*TIDY, source, *options], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def tidy_and_remember(unit: Unit, stamp: Path, reads: set[Path]) -> bool:
    if not tidy(unit.source, "-p", str(BUILD)):
        return False
    # A file that was edited while this waited its turn is not what the stamp describes.
    own = (file for file in reads if file.is_relative_to(ROOT))
    if all(digest_file(file) == digest_file.__wrapped__(file) for file in own):
        with contextlib.suppress(OSError):  # A read-only cache only costs time.
            CACHE.mkdir(parents=True, exist_ok=True)
            stamp.touch()
    return True


def ninja(*targets: str) -> None:
    command = ["ninja", f"-j{JOBS}", *targets]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stdout + result.stderr)


def main(names: list[str]) -> int:
    if not shutil.which(TIDY[0]) or not (BUILD / "build.ninja").exists():
        sys.exit(f"tidy: needs {TIDY[0]} and a build folder; run scripts/setup")
    files = {Path(name).resolve() for name in names}
    sources = {file for file in files if file.suffix == ".cpp"}

    ninja("build.ninja")
    units = [unit for unit in read_units() if not unit.source.is_relative_to(BUILD.resolve())]
    unbuilt = sorted(filter(expected_in_build, sources - {unit.source for unit in units}))
    for source in unbuilt:
        print(f"tidy: {source} is in no target of this build", file=sys.stderr)
    if files == sources:
        units = [unit for unit in units if unit.source in sources]

    # Compiling makes the precompiled and generated headers, and updates Ninja's lists of includes.
    if units:
        ninja(*(unit.output for unit in units))
    reads = {unit: read for unit, read in files_read(units).items() if read & files}
    stamps = {unit: stamp_of(unit, read) for unit, read in reads.items()}
    pending = [unit for unit, stamp in stamps.items() if not stamp.exists()]
    print(f"tidy: {len(pending)} to check, {len(reads) - len(pending)} known clean", flush=True)

    with ThreadPoolExecutor(JOBS) as pool:
        clean = list(pool.map(lambda u: tidy_and_remember(u, stamps[u], reads[u]), pending))
    clean += [tidy(source, "--", "-std=c++20") for source in STANDALONE if source in sources]
    return 0 if all(clean) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
