"""Stores that earlier versions wrote. Every later version must open them whole."""

import json
import math
import shutil
from pathlib import Path

import pytest
from conftest import row

STORES = Path(__file__).parent / "stores"
START, SLOWER, BROKEN = "a53c35a3a261", "46c82f2b573e", "f986b31f6a5d"
TOTALS = {"cpu": "cpu", "wall": "wall", "peak_rss": "memory"}


def opened(farm, name):
    shutil.copytree(STORES / name, farm.store)
    return farm.store


def values_in(farm, path):
    """Every total and reading, as (sample, phase, metric, value), read without irfarm."""
    if path.suffix == ".h5":
        samples = [each | {"readings": []} for each in farm.table("samples", path)]
        series = farm.table("series", path)
        for each in farm.table("readings", path):
            samples[each["sample"]]["readings"].append(series[each["series"]] | each)
    else:
        records = [json.loads(line.split(" ", 1)[1]) for line in path.read_text().splitlines()]
        samples = [each for record in records for each in record.get("samples", [])]
    for number, sample in enumerate(samples):
        for column, metric in TOTALS.items():
            if sample[column] is not None and not math.isnan(sample[column]):
                yield number, "total", metric, sample[column]
        for each in sample.get("readings", []):
            yield number, each["phase"], each["metric"], each["value"]


@pytest.mark.parametrize("name", sorted(path.name for path in STORES.iterdir()))
def test_every_stored_value_comes_back(farm, name):
    store = opened(farm, name)
    result = farm.cli("export", "--format", "json")
    assert not result.stderr
    columns = ("run", "sample", "phase", "metric", "value")
    exported = {tuple(each[key] for key in columns) for each in json.loads(result.stdout)["rows"]}
    for path in [*store.glob("*.h5"), *store.glob("*.journal")]:
        stored = {(path.stem, *value) for value in values_in(farm, path)}
        assert stored and stored <= exported


def test_a_finished_run_and_a_journal_keep_their_verdicts(farm):
    store = opened(farm, "format-1")
    (finished,) = store.glob("*.h5")
    (journal,) = store.glob("*.journal")
    for path, pairs in ((finished, 2), (journal, 1)):
        result = farm.cli("compare", "a", "b", "--run", path.stem, "--format", "json", status=1)
        assert not result.stderr
        cases = json.loads(result.stdout)["cases"]
        work = row(cases, workload="counted", size=10, phase="work")
        assert (work["base"], work["head"], work["samples"]) == (200, 10000, pairs)
        assert row(cases, workload="counted", size=10, phase="parse")["head"] == 0.5
        assert "no luck" in json.dumps(row(cases, workload="broken")["failures"])


def test_nights_keep_their_commits_acknowledgements_and_imports(farm):
    opened(farm, "format-1-nights")
    lines = json.loads(farm.cli("history", "--format", "json").stdout)["lines"]
    nights = row(lines, suite="nights")
    (change,) = nights["changes"]
    assert (change["culprit"][:12], change["before"], change["after"]) == (SLOWER, 200, 10000)
    assert change["acknowledged"]["reason"] == "checks more"
    assert row(nights["points"], name=SLOWER)["title"] == "Check everything twice – naïvely"
    assert row(lines, suite="imported")["points"][0]["name"] == "2026-01-05"
    assert farm.compare(START, SLOWER, status=1)["verdict"] == "regressed"
    assert "error: no cost" in farm.cli("compare", SLOWER, BROKEN, status=3).stdout


def test_the_next_night_knows_the_last_commit_measured(farm, project):
    opened(farm, "format-1-nights")
    suite = farm.root / "suite.toml"
    suite.write_text(suite.read_text().replace('"project"', '"nights"'))
    project.night(status=3)
    assert {each["from"][:12] for each in project.last_night()["owed"]} == {SLOWER}


@pytest.fixture
def watched(farm, project):
    """The store of four nights, with the repository and the suites that made it."""
    shutil.rmtree(project.folder)
    shutil.copytree(Path(__file__).parent / "watched", farm.root, dirs_exist_ok=True)
    script = "git init -b main repo && cd repo && git fast-import < ../repo.fast-import"
    assert farm.execute(["sh", "-c", f"{script} && git reset --hard"]).returncode == 0
    opened(farm, "format-1-watched")
    return project


def test_stored_nights_go_on_from_their_last_commit(farm, watched):
    accepted, last = watched.git("rev-parse", "main~2", "main").split()
    farm.write("repo/cost", "900000\n")
    slower = watched.commit("Check everything thrice")
    watched.commit()
    text = farm.cli("nightly", "nights.toml", status=1).stdout
    assert f"{last[:12]}.." in text
    assert f"CULPRIT: {slower[:12]}" in text

    lines = json.loads(farm.cli("history", "--format", "json").stdout)["lines"]
    changes = [each for each in row(lines, suite="watched")["changes"] if each["phase"] == "work"]
    changes.sort(key=lambda each: each["after"])
    assert [(each["culprit"], each["after"]) for each in changes] == [
        (accepted, 5000),
        (slower, 900000),
    ]
    assert changes[0]["acknowledged"]["reason"] == "checks more"
    assert row(farm.compare("v1", "v2", status=1)["cases"], workload="parse")["head"] > 3


def test_a_stored_journal_is_resumed(farm, watched):
    (journal,) = farm.store.glob("*.journal")
    before = set(values_in(farm, journal))
    assert "resuming" in farm.cli("run", "held.toml", "--resume").stderr
    assert before < set(values_in(farm, journal.with_suffix(".h5")))
    assert row(farm.compare(status=1)["cases"], phase="work")["samples"] == 4
