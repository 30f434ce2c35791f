"""Whether bisect names a planted commit, and how many builds that takes."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from rig import Command, Result, Rig, call, to_toml

COMMITS = 64
MOST_BUILDS = 10

# The costs are compiled in, so that each commit has a binary of its own.
BUILD = """
test ! -e broken
${CXX:-c++} -O2 -DCOSTS="$(cat costs/*)" main.cpp "$2" -o "$1/subject"
"""
MAIN = """
int measured(int, char**);
int main(int, char** argv) {
  const char* words[] = {argv[0], argv[1], COSTS};
  return measured(sizeof words / sizeof *words, const_cast<char**>(words));
}
"""


class History:
    """64 commits, of which a fifth are on merged branches, and one does not build."""

    def __init__(self, folder: Path, costs: list[str], planted: list[str], seed: int) -> None:
        self.folder = folder
        self.hashes: list[str] = []
        chance = random.Random(seed)
        kinds = ["main"] * 4 + (["main"] * 7 + ["fork", "side", "side", "back", "merge"]) * 5
        plain = [index for index, kind in enumerate(kinds) if kind != "merge" and index > 0]
        culprit = chance.choice(plain)
        # Next to the culprit it would hide it from any tool.
        broken = chance.choice(
            [
                index
                for index in range(1, COMMITS - 1)
                if kinds[index : index + 2] == ["main", "main"] and abs(index - culprit) > 1
            ]
        )
        (folder / "costs").mkdir()
        (folder / "main.cpp").write_text(MAIN)
        self.git("init", "--initial-branch=main")
        for index, kind in enumerate(kinds):
            if kind == "fork":
                self.git("switch", "--force-create", "side")
            elif kind == "back":
                self.git("switch", "main")
            if kind == "merge":
                self.git("merge", "side", "--no-edit")
            else:
                words = costs if index == 0 else planted if index == culprit else []
                (folder / f"costs/{index:02}").write_text("".join(f'"{w}",' for w in words))
                (folder / "broken").unlink(missing_ok=True)
                if index == broken:
                    (folder / "broken").touch()
                self.git("add", "--all")
                self.git("commit", "--message", f"Change {index}")
            self.hashes.append(self.git("rev-parse", "HEAD"))
        self.culprit = self.hashes[culprit]

    def git(self, *arguments: str) -> str:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        return call(["git", "-C", self.folder, *identity, *arguments]).strip()


def planted_commit(rig: Rig, runs: int) -> Iterator[Result]:
    """One rank bisects 64 commits, with a new culprit, cache and store each time."""
    core = rig.new_folder("core") / "subject.o"
    source = Path(__file__).resolve().with_name("subject.cpp")
    call(["c++", "-std=c++20", "-O2", "-Dmain=measured", "-c", source, "-o", core])
    for what, planted, sizes, count, share in (
        ("a 5% slowdown", rig.costs(linear=0.105), [1000], runs, 0.95),
        ("a quadratic", rig.costs(quadratic=1e-4), [250, 500, 1000], max(runs // 2, 1), 1),
    ):
        found, builds = 0, []
        for seed in range(count):
            history = History(rig.new_folder("repo"), rig.costs(linear=0.1), planted, seed)
            command = ["{prefix}/subject", "n={size}"]
            job = rig.job(
                "bisect", [{"name": "w", "generator": "chains", "sizes": sizes, "command": command}]
            )
            script = ["sh", "-ec", BUILD.replace("{", "{{").replace("}", "}}"), "-", "{prefix}"]
            build = {"repo": history.folder, "command": [*script, core], "cache": "cache"}
            job.suite.write_text(job.suite.read_text() + f"build = {to_toml(build)}\n")
            bisect: Command = [rig.irfarm, "bisect", job.suite, "--store", job.store]
            ends = ["--good", history.hashes[0], "--bad", "main"]
            answer = json.loads(call([*bisect, *ends, "--format", "json"], accept=(0, 1)))
            found += answer["culprit"] == history.culprit
            builds.append(answer["builds"])
            shutil.rmtree(job.folder / "cache")
        yield Result(
            what,
            f"named in {found} of {count} runs, with {min(builds)} to {max(builds)} builds",
            f"in {share:.0%}, with at most {MOST_BUILDS} builds",
            found >= share * count and max(builds) <= MOST_BUILDS,
        )
