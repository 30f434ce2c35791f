"""A night works off what earlier ones could not judge, and is incomplete until it has."""

import fcntl
import shutil

import pytest
from conftest import toml


def culprits(night):
    return [each["culprit"] for check in night["checks"] for each in check["bisections"]]


@pytest.fixture
def watched(project):
    """After its baseline, and without anchors, which would find some of these by themselves."""
    project.suite(more="[nightly]\nanchor_nights = 0")
    project.night()
    return project


def refuse_to_build(farm, commit):
    """As when the toolchain has moved on. Returns the file that says so."""
    return farm.write(f"refuse-{commit}", "")


@pytest.fixture
def choosy(farm, project):
    script = farm.root / "build.sh"
    script.write_text('[ ! -e "$2/refuse-$(git rev-parse HEAD)" ] || exit 1\n' + script.read_text())


def test_a_base_that_does_not_build_for_a_night_is_owed(farm, choosy, watched):
    reason = refuse_to_build(farm, watched.first)
    culprit = watched.commit(w=100)
    watched.night(status=3)
    (debt,) = watched.last_night()["owed"]
    assert (debt["from"], debt["to"]) == (watched.first, culprit)
    reason.unlink()
    watched.night(status=1)
    assert culprits(watched.last_night()) == [culprit]
    assert watched.last_night()["owed"] == []


def test_a_gap_is_narrowed_and_stays_until_it_is_acknowledged(farm, choosy, watched):
    refuse_to_build(farm, watched.first)
    oldest, culprit = watched.commit(), watched.commit(w=100)
    watched.night(status=1)
    assert culprits(watched.last_night()) == [culprit]
    watched.commit()
    gap = f"{watched.first[:12]}..{oldest[:12]}"
    assert f"irfarm acknowledge {gap}" in watched.night(status=3).stdout
    farm.cli("acknowledge", gap)
    watched.commit()
    watched.night()


def test_a_damaged_install_is_built_again(farm, watched):
    before = watched.builds().count(watched.first)
    for tool in farm.root.glob("cache/irfarm/builds/*/prefix/tool"):
        tool.write_text("")
    culprit = watched.commit(w=100)
    watched.night(status=1)
    assert culprits(watched.last_night()) == [culprit]
    assert watched.builds().count(watched.first) > before


@pytest.mark.parametrize(
    ("old", "new"), [('name = "project"', 'name = "other"'), ('name = "w"', 'name = "renamed"')]
)
def test_a_new_name_is_no_new_baseline(farm, watched, old, new):
    suite = farm.root / "suite.toml"
    assert old in suite.read_text()
    suite.write_text(suite.read_text().replace(old, new))
    culprit = watched.commit(w=100)
    assert culprit[:12] in watched.night(status=1).stdout


def test_naming_the_branch_is_no_new_baseline(watched):
    culprit = watched.commit(w=100)
    assert culprit[:12] in watched.night("--branch", "refs/heads/main", status=1).stdout


def test_a_fresh_shallow_clone_is_deepened(farm, project):
    def clone():
        shutil.rmtree(farm.root / "clone", ignore_errors=True)
        project.git("clone", "--depth=1", f"file://{project.folder}", "../clone")

    clone()
    project.suite(repo="clone")
    project.night()
    culprit = project.commit(w=100)
    project.commits(3)
    clone()
    project.night(status=1)
    assert culprits(project.last_night()) == [culprit]


def test_a_slowdown_after_a_rebased_gain_is_blamed(project):
    gain = project.commit("A gain", w=-500)
    project.night()
    project.git("reset", "--hard", project.first)
    project.commit()
    project.git("cherry-pick", gain)
    culprit = project.commit(w=100)
    project.night(status=1)
    assert culprits(project.last_night()) == [culprit]


def test_an_acknowledgement_accepts_its_own_share_alone(farm, watched):
    accepted = watched.commit(w=900)
    other = watched.commit(w=150)
    farm.cli("acknowledge", accepted, "--reason", "It buys better code")
    watched.night(status=1)
    assert other[:12] in watched.last_night()["summary"]
    (shown,) = farm.compare(watched.first, "main", status=1)["acknowledged"]
    assert (shown["commit"], shown["reason"]) == (accepted, "It buys better code")


def test_a_branch_that_upstream_renamed_is_an_error(project):
    project.git("clone", ".", "../clone")
    project.suite(repo="clone")
    project.night()
    project.git("branch", "--move", "trunk")
    project.commit(w=100)
    for arguments in ([], ["--branch", "main"]):
        assert "main" in project.night(*arguments, status=2).stderr


def test_a_night_that_hangs_is_put_up_with_once(farm, watched):
    (path,) = farm.store.glob("nights/*/lock")
    watched.commit()
    with path.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        watched.night()
        assert "may have hung" in watched.night(status=3).stderr
    assert "nothing new" not in watched.night().stderr


def test_a_report_that_was_not_sent_is_sent_later(farm, project):
    notify = ["sh", "-c", "[ ! -e down ] && cat >> mail"]
    project.suite(more=f"[nightly]\nnotify = {toml(notify)}")
    project.night()
    down = farm.write("down", "")
    culprit = project.commit(w=100)
    report = project.night(status=1).stdout
    project.night(status=3)
    assert culprit[:12] not in (farm.root / "mail").read_text()
    down.unlink()
    for _ in range(2):
        project.night()
        assert (farm.root / "mail").read_text().count(report) == 1


def test_an_acknowledged_commit_that_was_reverted_excuses_no_other(farm, watched):
    farm.cli("acknowledge", watched.commit(w=500))
    watched.commit(w=-500)
    other = watched.commit(w=500)
    watched.night(status=1)
    assert other[:12] in watched.last_night()["summary"]
