"""Workloads of many files, which are judged by their total."""

import json
import re

import pytest
from conftest import costs, report, row, shell
from suites import toml

# Without a choice of samples, as a user's suite has it.
DEFAULTS = {"min_samples": None, "max_samples": None}


def sources(farm, folder="src", count=12):
    for index in range(count):
        farm.write(f"{folder}/part/f{index:02}.c", str(100_000 + 1000 * index))
    return f"{folder}/**/*.c"


def compiling(files, microseconds="$(cat $input) * COST / 1000"):
    """Only its phase takes an invented time, so the real total is given a wide threshold."""
    phase = {"name": "pass", "cpu_s": f"=$(({microseconds}))e-6"}
    command = [word for word in shell(report({"phases": [phase]})) if word != "size={size}"]
    return {"name": "p", "files": [files], "command": command, "phases": "irfarm"}


def test_each_file_gets_two_pairs_and_the_total_leads(farm):
    farm.suite(compiling(sources(farm)), subjects=costs(a=1000, b=30_000), **DEFAULTS)
    text = farm.run().stdout
    pairs = [each for each in farm.table("samples") if each["subject"] == 1]
    assert 2 * 12 <= len(pairs) <= 4 * 12
    result = farm.compare(status=1)
    total = row(result["totals"], workload="p", phase="pass")
    assert total["base"] == pytest.approx(1.266)
    assert (total["ratio"], total["verdict"]) == (pytest.approx(30), "regressed")
    assert row(result["totals"], workload=None, phase="total")["verdict"] == "unchanged"
    assert re.search(r"all of p +total cpu.*\n.*all of p +pass cpu", text)


def test_only_is_repeated_and_matches_a_files_name(farm):
    farm.suite(compiling(sources(farm)), subjects=costs(a=1, b=1))
    farm.run("--only", "f03.c", "--only", "f1?.c")
    assert [each["file"][-5:] for each in farm.table("cases")] == ["f03.c", "f10.c", "f11.c"]
    assert "'f99.c' matches no" in farm.run("--only", "f03.c", "--only", "f99.c", status=2).stderr


@pytest.mark.parametrize(("marker", "name"), [(".git/HEAD", "lib/part/f00.c"), ("x", "f00.c")])
def test_files_elsewhere_are_named_within_their_project(farm, tmp_path_factory, marker, name):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    farm.write(elsewhere / marker, "")
    farm.suite(compiling(sources(farm, elsewhere / "lib", 2)), subjects=costs(a=1, b=1))
    farm.run()
    assert farm.table("cases")[0]["file"] == name


def test_a_long_name_stays_whole_and_markdown_has_no_local_path(farm):
    name = "third_party/" + "a_rather_long_folder/" * 2 + "and_a_file_with_a_long_name.c"
    farm.write(name, "100000")
    failing = ["sh", "-c", '[ $WHO = a ] || {{ echo "$0:3: error" >&2; exit 1; }}', "{input}"]
    broken = {"name": "q", "files": [name], "command": failing}
    farm.suite(compiling(name), broken, subjects=costs(a=1000, b=30_000))
    text = farm.run(status=3).stdout
    assert text.count(f" {name}\n") >= 2
    markdown = farm.cli("compare", "a", "b", "--format", "markdown", status=1).stdout
    assert str(farm.root) not in markdown
    assert f"{name}:3: error" in markdown
    assert markdown.count("pass cpu") == 1
    assert "irfarm run suite.toml" in markdown


def test_memory_has_its_own_threshold_and_can_be_left_out(farm):
    grow = ["awk", 'BEGIN {{ s = "x"; for (i = 0; i < ENVIRON["COST"]; i++) s = s s }}']
    hungry = {"name": "w", "generator": "chains", "sizes": [1], "command": grow}
    subjects = costs(a=24, b=25)
    farm.suite(hungry, subjects=subjects, memory_threshold="10%", min_samples=6, max_samples=6)
    assert "Time is unchanged. Memory regressed" in farm.run().stdout
    assert row(farm.compare(status=1)["cases"], metric="memory")["threshold"] == 0.1
    farm.suite(hungry, subjects=subjects, memory_threshold="10%", judge_memory=False)
    farm.run()
    assert row(farm.compare()["unjudged"], metric="memory")["ratio"] > 1.3


def test_a_dry_run_estimates_the_time_and_leaves_nothing(farm):
    pause = ["sh", "-c", 'echo >> calls; sleep 0.05; echo > "$0"', "{output}"]
    private = {"name": "p", "files": [sources(farm)], "command": pause}
    shared = {"name": "shared", "files": ["suite.toml"], "command": ["touch", "touched"]}
    farm.suite(private, shared, **DEFAULTS)
    text = " ".join(farm.run("--dry-run").stdout.split())
    # Twelve files, two pairs each.
    assert float(re.search(r"about ([\d.]+) s on 1 rank, going by \d trial", text)[1]) >= 2.4
    assert "No time is known for shared" in text
    assert len(farm.lines("calls")) <= 5
    assert not farm.store.exists()
    assert not (farm.root / "touched").exists()

    farm.suite(private, shared, min_samples=1, max_samples=1, pairing="interleaved")
    farm.run()
    calls = farm.lines("calls")
    text = " ".join(farm.run("--dry-run").stdout.split())
    assert "going by its last run" in text
    assert "No time is known" not in text
    assert farm.lines("calls") == calls


def test_a_total_has_a_history_and_is_bisected(farm, project):
    total = "'{ s += $2 } END { printf f, 1000 + s }'"
    tool = f'#!/bin/sh\ncat "${{0%/*}}"/costs/* | awk -v f="$1" {total} > "$2"\n'
    farm.write("repo/tool", tool, executable=True)
    good = project.commit()
    project.commits(2)
    culprit = project.commit(w=30_000)
    project.commits(2)
    text = (farm.root / "suite.toml").read_text().splitlines()
    timing = '{{"phases": [{{"name": "pass", "cpu_s": %de-5}}]}}'
    workload = compiling(sources(farm)) | {"command": ["{prefix}/tool", timing, "{metrics}"]}
    lines = [text[0], 'measure = {threshold = "900%"}', text[2], f"workloads = {toml([workload])}"]
    farm.write("suite.toml", "\n".join(lines))
    found = project.bisect(good=good)
    assert found["culprit"] == culprit
    assert (found["followed"]["workload"], found["followed"]["file"]) == ("p", None)
    (line,) = json.loads(farm.cli("history", "--format", "json").stdout)["lines"]
    assert row(line["changes"], phase="pass")["culprit"] == culprit


def test_an_improvement_is_bisected_and_all_three_write_markdown(farm, project):
    project.night()
    project.commits(2)
    cause = project.commit("Cache *all* for @someone", w=-200)
    project.commits(2)
    ends = ["bisect", "suite.toml", "--old", project.first, "--new", "main"]
    assert "--improvement" in farm.cli(*ends).stdout
    assert project.bisect("--improvement", status=0)["culprit"] == cause
    text = farm.cli(*ends, "--improvement", "--format", "markdown").stdout
    assert text.startswith(f"### Cause: {cause[:12]} improved pass cpu")
    assert "`*all*` for `@someone`" in text

    culprit = project.commit(w=400)
    night = project.night("--format", "markdown", status=1).stdout
    assert f"### Culprit: {culprit[:12]}" in night
    assert night == next(farm.store.glob("nights/*/latest/night.md")).read_text()
    history = farm.cli("history", "--format", "markdown").stdout
    assert f"### Regressed: {culprit[:12]}" in history
    assert "| w 10 | pass cpu |" in history
    assert str(farm.root) not in text + night + history
