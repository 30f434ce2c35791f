"""Runs the examples in configs/ci, apart from their installing of irfarm."""

import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
import yaml
from conftest import BIN, IRFARM

EXAMPLES = Path(__file__).parents[3] / "configs/ci"


@pytest.fixture
def checkout(farm, project):
    """Commits a change, and returns a function that runs a script in a new clone of it."""

    def make(depth, **change):
        project.commit(**change)
        project.suite(repo=".")
        folder = farm.root / "checkout"
        project.git("clone", *depth, project.folder.as_uri(), folder)
        for name in ("suite.toml", "build.sh"):
            (farm.root / name).rename(folder / name)
        farm.env["PATH"] = f"{BIN}:{farm.env['PATH']}"
        return lambda script: farm.execute(["sh", "-ec", "cd checkout\n" + script])

    return make


CHANGES = pytest.mark.parametrize(
    ("change", "status"), [({}, 0), ({"w": 100}, 1), ({"broken": True}, 3)]
)


@CHANGES
def test_github_actions(farm, checkout, change, status):
    steps = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"]["irfarm"]["steps"]
    _install, clone, measure, judge, _upload = steps
    run = checkout([f"--depth={clone['with']['fetch-depth']}"], **change)
    farm.env["GITHUB_STEP_SUMMARY"] = str(farm.root / "summary")
    assert run(measure["run"]).returncode == 0
    assert run(judge["run"]).returncode == status
    outcome = {0: "Unchanged", 1: "Regressed", 3: "Failed"}[status]
    assert farm.lines("summary")[0] == f"### {outcome}: HEAD against HEAD^"


@CHANGES
def test_gitlab_ci(farm, project, checkout, change, status):
    job = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())["irfarm"]
    farm.env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = project.first
    assert checkout([], **change)("\n".join(job["script"])).returncode == status
    tests = ET.parse(farm.root / "checkout" / job["artifacts"]["reports"]["junit"]).getroot()
    assert (tests.get("failures") != "0", tests.get("errors") != "0") == (status == 1, status == 3)


def test_scrontab(farm, project, slurm):
    text = (EXAMPLES / "scrontab").read_text().replace("/shared/perf", str(farm.root))
    *options, entry = text.replace("/opt/irfarm/bin/irfarm", IRFARM).splitlines()
    # Debian 12 packages no scrontab, which takes sbatch's options.
    lines = ["#!/bin/sh", *options, entry.split(maxsplit=5)[5]]
    script = farm.write("job", "\n".join(lines).replace("#SCRON", "#SBATCH"))
    farm.write("cluster.toml", 'partition = "test"\nnodes = 1\ntime = "10m"\n')
    suite = farm.root / "suite.toml"
    # The job has none of the test's environment, and would use the real cache.
    suite.write_text(suite.read_text().replace("build = {", 'build = {cache = "cache", '))
    job = slurm.ask("sbatch", "--parsable", "--export=NONE", str(script))
    assert slurm.finish(job)["ExitCode"] == "0:0", farm.lines("scron.log")
    slurm.wait_for(lambda: not slurm.ask("squeue", "--noheader"))
    assert project.last_night()["verdict"] == "baseline"
