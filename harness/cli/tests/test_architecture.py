"""Dependencies run one way, in the order of the tables in docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PARTS = ("harness", "runtime", "compiler")
PAGE = (ROOT / "docs/architecture.md").read_text()
ORDER = re.findall(r"^\| `(\w+/[\w/]+)` \|", PAGE, re.MULTILINE)

# A pattern for a library's headers and CMake targets, and the one place that may see it.
CONFINED = {
    r"mpi\.h|mpi-ext\.h|MPI::": "harness/lab/farm",
    r"hdf5|H5|HDF5::": "harness/store",
    r"hwloc|PkgConfig::HWLOC": "harness/lab/measure",
    r"toml": "harness/define/suite",
    r"Kokkos": "runtime/devices",
    r"(llvm|mlir|lld)/|LLVM[A-Z]|MLIR[A-Z]|irfarm_(llvm|mlir)$": "compiler",
}
FOR_TESTS = re.compile(r"(^|_)(test|testing|benchmark|fuzzer|fixture)(_|$)")
PRODUCT_CALL = re.compile(
    r"\b(?:irfarm_(?:compiler_)?library|irfarm_tool|target_link_libraries)\(([^)]*)\)"
)


def folder_of(path):
    """The nearest that is in a table."""
    above = (str(each) for each in Path(path).parents)
    return next((each for each in above if each in ORDER), str(Path(path).parent))


def files(*patterns):
    for part in PARTS:
        for pattern in patterns:
            for path in sorted((ROOT / part).glob(f"*/**/{pattern}")):
                yield path.relative_to(ROOT), path.read_text()


def is_allowed(user, used):
    """`used` is a folder of ours, or else an outside header or CMake target."""
    if used not in ORDER:
        homes = [home for pattern, home in CONFINED.items() if re.match(pattern, used)]
        return all(f"{user}/".startswith(f"{home}/") for home in homes)
    if Path(user).parts[0] != Path(used).parts[0]:
        return user.startswith("compiler/") and used == "runtime/module"
    return ORDER.index(used) <= ORDER.index(user)


def includes():
    for path, text in files("*.cpp", "*.h"):
        if not FOR_TESTS.search(path.stem.removeprefix("google_benchmark")):
            for header in re.findall(r'^\s*#\s*include\s*[<"](.*?)[>"]', text, re.MULTILINE):
                assert ".." not in header, f"{path}: name {header} from the root"
                yield path, folder_of(header) if header.startswith(PARTS) else header


def links():
    calls = [
        (path, arguments.split())
        for path, text in files("CMakeLists.txt")
        for arguments in PRODUCT_CALL.findall(text)
    ]
    homes = {f"irfarm_{words[0]}": folder_of(path) for path, words in calls}
    for path, (target, *words) in calls:
        if not FOR_TESTS.search(target):
            yield from ((path, homes.get(word, word)) for word in words if "." not in word)


def test_the_page_lists_every_folder():
    folders = {path.parent for path, _ in files("CMakeLists.txt")}
    listed = [each for each in folders if each.parts[0] == "harness" or len(each.parts) == 2]
    assert sorted(ORDER) == sorted(map(str, listed))


@pytest.mark.parametrize("uses", [includes, links])
def test_dependencies_run_one_way(uses):
    found = list(uses())
    assert {"harness/store", "runtime/module", "compiler/verify"} <= {used for _, used in found}
    assert [f"{at} uses {used}" for at, used in found if not is_allowed(folder_of(at), used)] == []


@pytest.mark.parametrize(
    ("user", "used"),
    [
        ("harness/define/suite", "harness/define/plan"),
        ("harness/base/stats", "harness/base/support"),
        ("harness/cli", "runtime/npy"),
        ("harness/cli", "mpi.h"),
        ("harness/inquire/history", "HDF5::HDF5"),
        ("runtime/tools", "llvm/ADT/StringRef.h"),
        ("runtime/graph", "Kokkos_Core.hpp"),
        ("compiler/codegen", "runtime/devices"),
    ],
)
def test_the_rules_refuse(user, used):
    assert not is_allowed(user, used)
