"""history, acknowledge and compare on real commits, whose cost is an exact counter."""

import json
import shlex
import shutil

import h5py
import numpy as np
import pytest
from conftest import MEASURE, costs, counting, row


class Labelled:
    """A repository, and runs that are labelled with its commits as `--rev` labels them."""

    def __init__(self, farm):
        self.farm = farm
        self.folder = farm.root / "project"
        self.folder.mkdir()
        self.costs = {}
        self.git("init", "-b", "main")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        done = self.farm.execute(["git", "-C", self.folder, *identity, *arguments])
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def head(self, cost):
        commit = self.git("rev-parse", "HEAD")
        self.costs[commit] = cost
        return commit

    def commit(self, cost, title="Change"):
        # Each is dated before its parent.
        self.farm.env["GIT_COMMITTER_DATE"] = f"{1_700_000_000 - len(self.costs)} +0000"
        self.git("commit", "--allow-empty", "-m", title)
        return self.head(cost)

    def measure(self, purpose, *commits, variants=("",), repository=True):
        subjects = [(variant, commit) for commit in commits for variant in variants]
        names = {f"s{index}": self.costs[commit] for index, (_, commit) in enumerate(subjects)}
        self.farm.suite(counting(), subjects=costs(**names))
        self.farm.run()
        columns = {
            "run/purpose": [purpose],
            "subjects/commit": [commit for _, commit in subjects],
            "subjects/variant": [variant for variant, _ in subjects],
            "subjects/title": [self.git("log", "-1", "--format=%s", each) for _, each in subjects],
        }
        with h5py.File(self.farm.run_files()[-1], "r+") as file:
            if repository:
                columns["run/repository"] = [str(self.folder)]
                file["subjects/depth"][:] = [
                    int(self.git("rev-list", "--count", "--first-parent", commit))
                    for _, commit in subjects
                ]
            for name, values in columns.items():
                del file[name]
                file[name] = np.array([value.encode() for value in values], dtype="S200")
        return self.farm.run_files()[-1].stem

    def line(self, *arguments):
        return line_of(self.farm, *arguments)


@pytest.fixture
def labelled(farm):
    return Labelled(farm)


def line_of(farm, *arguments):
    text = farm.cli("history", "--format", "json", *arguments).stdout
    (line,) = json.loads(text, parse_constant=pytest.fail)["lines"]
    return line


def commits_of(line):
    return [point["commit"] for point in line["points"]]


def test_a_culprit_on_a_merged_branch_alarms_until_it_is_acknowledged(farm, labelled):
    first = labelled.commit(10)
    second = labelled.commit(10)
    labelled.git("checkout", "-b", "side", first)
    culprit = labelled.commit(200, "Check $(everything) twice")
    labelled.git("checkout", "main")
    labelled.git("merge", "side", "-m", "Merge")
    last = labelled.commit(200)
    labelled.measure("night", first, second)
    labelled.measure("night", second, last)
    assert row(labelled.line()["changes"], phase="work")["culprit"] is None

    # The range holds the commit, but nothing shows yet that the commit caused it all.
    farm.cli("acknowledge", "side")
    farm.cli("history", "--check", status=1)
    farm.cli("acknowledge", f"{second}..{last}")
    farm.cli("history", "--check")
    farm.cli("acknowledge", f"{second}..{last}", "--undo")

    farm.cli("acknowledge", culprit[:7], "--undo")

    labelled.measure("confirm", first, culprit)
    change = row(labelled.line()["changes"], phase="work")
    assert (change["culprit"], change["status"], change["ratio"]) == (
        culprit,
        "confirmed",
        pytest.approx(20),
    )
    assert "Check $(everything) twice" in farm.cli("history").stdout.splitlines()[2]
    farm.cli("history", "--check", status=1)
    assert "matches no case" in farm.cli("acknowledge", culprit, "--only", "other").stderr
    farm.cli("history", "--check", status=1)
    farm.cli("acknowledge", culprit, "--only", "w/10", "--reason", "safer")
    assert "reason: safer" in farm.cli("history", "--check").stdout
    farm.cli("acknowledge", culprit, "--undo")
    farm.cli("history", "--check", status=1)
    assert "not acknowledged" in farm.cli("acknowledge", culprit, "--undo", status=2).stderr


def test_the_line_follows_ancestry_with_and_without_the_repository(farm, labelled):
    main = [labelled.commit(10) for _ in range(3)]
    labelled.git("checkout", "-b", "side", main[0])
    side = labelled.commit(500, "Aside")
    labelled.measure("night", main[0], main[1])
    labelled.measure("night", main[1], main[2])
    labelled.measure("run", main[0], side)
    line = labelled.line("--check")
    assert (line["order"], commits_of(line)) == ("git", main)
    assert commits_of(labelled.line("--branch", "side")) == [main[0], side]
    assert "nowhere" in farm.cli("history", "--branch", "nowhere", status=2).stderr

    shutil.rmtree(labelled.folder)
    line = labelled.line("--check")
    assert (line["order"], commits_of(line)) == ("depth", main)
    assert "repository" in farm.cli("history", "--branch", "side", status=2).stderr


def test_unpaired_commits_are_ordered_by_the_repository_at_hand(farm, labelled):
    commits = [labelled.commit(cost) for cost in (10, 10, 300)]
    for commit in reversed(commits):
        labelled.measure("run", commit, repository=False)
    assert labelled.line()["order"] == "run"
    (labelled.folder / ".git").rename(farm.root / ".git")
    line = labelled.line()
    assert (line["basis"], line["order"], commits_of(line)) == ("unpaired", "git", commits)
    assert row(line["changes"], phase="work")["culprit"] == commits[2]


def test_compare_takes_revisions_and_their_newest_evidence(farm, labelled):
    first, second, third, probed = (labelled.commit(10) for _ in range(4))
    labelled.measure("night", first, second)
    again = labelled.measure("confirm", first, second)
    anchor = labelled.measure("anchor", first, third)
    probe = labelled.measure("probe", first, probed)
    assert farm.compare(first[:7], "main~2")["head_run"] == again
    assert farm.compare(first, third[:7])["head_run"] == anchor
    assert f"--run {probe}" in farm.cli("compare", first, probed, status=2).stderr
    assert farm.compare(first, probed, "--run", probe)["head_run"] == probe
    labelled.commit(10)
    assert "irfarm run --rev" in farm.cli("compare", first, "main", status=2).stderr
    purposes = [line.split()[2] for line in farm.cli("list").stdout.splitlines()[1:]]
    assert purposes == ["probe", "anchor", "confirm", "night"]


def test_a_crossed_revision_needs_its_subject(farm, labelled):
    first, second = labelled.commit(10), labelled.commit(200)
    labelled.measure("run", first, second, variants=("fast", "safe"))
    assert "fast@main, safe@main" in farm.cli("compare", "s0", "main", status=2).stderr
    assert farm.compare("safe@main~1", "safe@main", status=1)["head"] == "s3"
    change = row(labelled.line()["changes"], phase="work", variant="safe")
    assert change["status"] == "unconfirmed"
    assert f"--rev {first[:12]} --rev {second[:12]} --subject safe" in change["command"]


def test_plain_subjects_and_bad_input(farm):
    assert "no store" in farm.cli("history", status=2).stderr
    farm.suite(counting(), subjects=costs(a=1, b=2))
    farm.run()
    farm.suite(counting(), subjects=costs(a=1, b=300))
    farm.run()
    (line,) = json.loads(farm.cli("history", "--format", "json", "--check", status=1).stdout)[
        "lines"
    ]
    assert row(line["changes"], phase="work")["variant"] == "b"
    assert "no suite" in farm.cli("history", "--suite", "x", status=2).stderr
    assert "matches no case" in farm.cli("history", "--only", "x", status=2).stderr
    assert "not a stored commit" in farm.cli("acknowledge", "--", "--all", status=2).stderr

    farm.cli("acknowledge", "a" * 40)
    (stored,) = (farm.store / "acknowledged").iterdir()
    stored.write_text("{")
    assert stored.name in farm.cli("history").stdout


def test_an_empty_store_has_no_history(farm):
    farm.store.mkdir()
    assert "No history" in farm.cli("history", "--check").stdout
    assert json.loads(farm.cli("history", "--format", "json").stdout)["lines"] == []
    assert "no readable run" in farm.cli("compare", "HEAD~1", "HEAD", status=2).stderr


def measure(farm, *commits):
    farm.run(*(word for commit in commits for word in ("--rev", commit)))


def test_a_moved_repository_is_found_as_the_working_folder(farm, project):
    project.suite(phases="irfarm", **MEASURE)
    base = project.commit(w=10)
    head = project.commit('\x1b[2J $(touch hit) %s {} "\\ é', w=200)
    measure(farm, base, head)
    (project.folder / ".git").rename(farm.root / ".git")
    shutil.rmtree(project.folder)
    line = line_of(farm, "--branch", "main")
    assert (line["order"], commits_of(line)) == ("git", [base, head])
    assert line["points"][1]["title"] == '\x1b[2J $(touch hit) %s {} "\\ é'
    assert farm.compare("main~1", "main", status=1)["head_revision"]["commit"] == head
    for command in (["history"], ["acknowledge", "main"]):
        assert "\\x1b[2J $(touch hit) %s {}" in farm.cli(*command).stdout
    farm.cli("history", "--check")


def test_a_shallow_clone_keeps_older_history(farm, project):
    project.suite(phases="irfarm", **MEASURE)
    commits = [project.commit(w=cost) for cost in (10, 200, 0, 0, 5000)]
    measure(farm, commits[0], commits[1])
    measure(farm, commits[1], commits[3])
    whole = project.folder.rename(farm.root / "whole")
    farm.execute(["git", "clone", "--depth=2", whole.as_uri(), project.folder]).check_returncode()
    measure(farm, commits[3], commits[4])
    for is_shallow in (True, False):
        line = line_of(farm)
        assert commits_of(line) == [commits[index] for index in (0, 1, 3, 4)]
        culprits = [each["culprit"] for each in line["changes"] if each["phase"] == "work"]
        assert culprits == [commits[4], commits[1]]
        assert ("shallow" in "".join(line["notes"])) == is_shallow
        if is_shallow:
            project.git("fetch", "--unshallow")


def test_a_regression_survives_a_forced_push(farm, project):
    project.suite(phases="irfarm", **MEASURE)
    base = project.commit(w=10)
    old = project.commit(w=200)
    measure(farm, base, old)
    project.git("commit", "--amend", "--message", "Reworded")
    new = project.git("rev-parse", "HEAD")
    measure(farm, old, new)
    line = line_of(farm)
    assert (commits_of(line), line["gaps"]) == ([base, new], [])
    change = row(line["changes"], phase="work")
    assert (change["culprit"], change["status"]) == (new, "unconfirmed")
    farm.cli(*shlex.split(change["command"])[1:])
    farm.cli("history", "--check", status=1)
