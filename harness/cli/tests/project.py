"""A git repository whose tool reports invented costs, and a suite that builds it."""

import json
import subprocess

import pytest
from suites import toml

# Each file in costs/ holds a workload's name and what it adds to that workload's 1000. The tool
# reports the sum as a time that varies by 0.2%, or as an exact counter.
TOOL = r"""#!/bin/sh
echo "$1" >> calls
cat "${0%/*}"/costs/* | awk -v name="$1" -v jitter=$(($$ % 3)) -v format="$3" '
  $1 == name && $2 == "crash" { failed = 1 }
  $1 == name { sum += $2 }
  END {
    if (format == "irfarm")
      printf "{\"counters\": [{\"name\": \"work\", \"value\": %d, \"exact\": true}]}", sum
    else
      printf "{\"benchmarks\": [{\"name\": \"pass\", \"cpu_time\": %d}]}", 1000 + sum + jitter
    exit failed
  }' > "$2"
"""

BUILD = """
git rev-parse HEAD >> "$2/builds"
if [ -e broken ]; then echo "error: $(cat broken)" >&2; exit 1; fi
cp -r tool costs "$1"
"""


class Project:
    def __init__(self, farm):
        self.farm = farm
        self.folder = farm.root / "repo"
        self.count = 0
        farm.env |= {
            "GIT_CONFIG_GLOBAL": "/dev/null",
            "XDG_CACHE_HOME": str(farm.root / "cache"),
            **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
        }
        farm.write("repo/tool", TOOL, executable=True)
        farm.write("repo/costs/none", "")
        farm.write("build.sh", BUILD)
        self.git("init", "--initial-branch=main")
        self.first = self.commit()
        self.suite()

    def git(self, *arguments):
        return subprocess.run(
            ["git", "-C", self.folder, *arguments],
            env=self.farm.env,
            capture_output=True,
            text=True,
            check=True,
        ).stdout.strip()

    def commit(self, title=None, broken=False, **costs):
        self.count += 1
        lines = "".join(f"{name} {cost}\n" for name, cost in costs.items())
        self.farm.write(f"repo/costs/{self.count}", lines)
        (self.folder / "broken").unlink(missing_ok=True)
        if broken:
            self.farm.write("repo/broken", "a missing semicolon")
        self.git("add", "--all")
        self.git("commit", "--message", title or f"Change {self.count}")
        return self.git("rev-parse", "HEAD")

    def commits(self, count, **costs):
        return [self.commit(**costs) for _ in range(count)]

    def suite(self, workloads=("w",), phases="google-benchmark", more="", repo="repo", **measure):
        """With Google Benchmark's format, no real clock is judged."""
        measure = {"min_samples": 6, "max_samples": 12} | measure
        text = 'name = "project"\n' + f"measure = {toml(measure)}\n"
        build = {"repo": repo, "command": ["sh", "{suite_dir}/build.sh", "{prefix}", "{suite_dir}"]}
        text += f"build = {toml(build)}\n"
        tables = [
            {
                "name": name,
                "generator": "chains",
                "sizes": [10],
                "command": ["{prefix}/tool", name, "{metrics}", phases],
                "phases": phases,
            }
            for name in workloads
        ]
        self.farm.write("suite.toml", f"{text}workloads = {toml(tables)}\n{more}")

    def builds(self):
        return self.farm.lines("builds")

    def bisect(self, *arguments, good=None, status=1):
        command = ["bisect", "suite.toml", "--good", good or self.first, "--bad", "main"]
        return json.loads(
            self.farm.cli(*command, "--format", "json", *arguments, status=status).stdout
        )

    def night(self, *arguments, status=0, **keys):
        return self.farm.cli("nightly", "suite.toml", *arguments, status=status, **keys)

    def last_night(self):
        (report,) = self.farm.store.glob("nights/*/latest/night.json")
        return json.loads(report.read_text())


@pytest.fixture
def project(farm):
    return Project(farm)
