"""Hunts through a made-up tool, whose pass `slow` is quadratic in the input's lines."""

import json

import pytest
from conftest import needs
from suites import toml

TOOL = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
__attribute__((noinline)) void rescan(double seconds) {
  while (clock() < seconds * CLOCKS_PER_SEC)
    for (volatile int step = 0; step < 100000; ++step) {}
}
int main(int count, char** words) {
  if (strcmp(words[count - 1], "--print-passes") == 0)
    return puts("Function passes:\n  slow\n  quiet\n  fragile\n  view-cfg") < 0;
  FILE* file = fopen(words[1], "r");
  static char line[1 << 20];
  double lines = 0;
  while (fgets(line, sizeof line, file)) ++lines;
  const char* pass = count > 2 ? words[2] : "quiet";
  if (strcmp(pass, "fragile") == 0) abort();
  if (strcmp(pass, "slow") == 0) rescan(COST * lines * lines);
  else if (strcmp(pass, "quiet") != 0) return 1;
}
"""
HUNT = {"language": "llvm", "command": ["{tool}", "{input}", "{pass}"]}
SURE = {"threshold": "50%", "min_samples": 6, "max_samples": 28}


def write(farm, **tables):
    farm.write("suite.toml", "".join(f"{key} = {toml(value)}\n" for key, value in tables.items()))


def prepare(farm, costs, **hunt):
    for name, cost in costs.items():
        farm.compile(name, TOOL, f"-DCOST={cost}")
    subjects = [{"name": name, "vars": {"tool": f"./{name}"}} for name in costs]
    write(farm, measure=SURE, subjects=subjects, hunt=HUNT | hunt)


def hunt(farm, *options, budget="6s", status=0):
    words = ["hunt", "suite.toml", "--budget", budget, "--format", "json", *options]
    return json.loads(farm.cli(*words, status=status).stdout)


def hunt_until_found(farm, *options):
    """Each hunt starts from the last, so a busy machine only takes more of them."""
    for budget in ("6s", "15s", "60s"):
        report = hunt(farm, *options, budget=budget)
        if report["findings"] and report["breakages"]:
            return report
    pytest.fail("nothing was found")


def test_a_finding_is_generated_reproduced_shown_and_then_mended(farm, viewer):
    prepare(farm, {"a": 0, "b": 4e-9})
    report = hunt_until_found(farm, "-n", 2)
    (finding,) = report["findings"]
    assert (report["schema"], finding["pass"], finding["slower"]) == (1, "slow", True)
    assert finding["causes"][0]["function"] == "rescan"
    assert 1.6 < finding["exponent"] < 2.4
    assert finding["ratio"] > 3
    assert [(each["pass"], each["size"]) for each in report["breakages"]] == [("fragile", 1)]
    shape = f"shape={finding['shape']}"
    text = farm.cli("generate", "shape", "--param", shape, "--size", finding["size"]).stdout
    assert len(text) == finding["bytes"]

    farm.cli("repro", "a", "b", "--only", finding["name"], "-o", "bug")
    assert (farm.root / "bug/input.ll").read_text() == text
    assert "rescan" in (farm.root / "bug/README.md").read_text()

    viewer.show("hunt", "suite.toml", "--budget", "2s")
    assert "rescan" in viewer.section("Findings").text
    assert viewer.all("svg.chart")
    assert viewer.all(".map .tried")

    farm.compile("b", TOOL.replace("words[1]", '"suite.toml"'), "-DCOST=0")
    report = hunt(farm, "--subject", "b", budget="2s")
    assert ([each["status"] for each in report["findings"]], report["mended"]) == (
        ["unchecked"],
        [],
    )

    farm.compile("b", TOOL, "-DCOST=0")
    report = hunt(farm, "--subject", "b", budget="2s")
    assert (report["findings"], [each["pass"] for each in report["mended"]]) == ([], ["slow"])
    assert not list(farm.scratch.iterdir())


def test_a_finding_between_commits_is_bisected_and_a_night_hunts(farm, project):
    farm.write("repo/tool.c", TOOL.replace("COST", "0"))
    good = project.commit()
    project.commit()
    farm.write("repo/tool.c", TOOL.replace("COST", "4e-9"))
    culprit = project.commit()
    project.commit()
    build = {"repo": "repo", "command": ["cc", "tool.c", "-o", "{prefix}/tool"]}
    table = HUNT | {"command": ["{prefix}/tool", "{input}", "{pass}"]}
    write(farm, measure=SURE, build=build, hunt=table, nightly={"hunt": "2s"})
    name = hunt_until_found(farm, "--rev", good, "--rev", "main")["findings"][0]["name"]
    words = ["bisect", "suite.toml", "--good", good, "--bad", "main", "--no-explain"]
    assert culprit[:7] in farm.cli(*words, "--only", name, status=1).stdout

    farm.cli("nightly", "suite.toml", "--only", name, "--no-explain")
    report = json.loads(next(farm.store.rglob("hunt.json")).read_text())
    assert report["findings"][0]["pass"] == "slow"


def test_a_deadline_stops_it_and_resume_goes_on(farm):
    prepare(farm, {"a": 0}, passes=["quiet"])
    first = hunt(farm, "--deadline", "2s", budget="1h", status=3)
    second = hunt(farm, "--resume", budget="4s")
    assert (first["complete"], second["complete"], second["id"]) == (False, True, first["id"])
    assert second["trials"] > first["trials"]


def test_a_misspelt_pass_is_no_clean_result(farm):
    prepare(farm, {"a": 0}, passes=["quiet", "quite"])
    assert "quite was never measured" in " ".join(hunt(farm, budget="1s", status=3)["notes"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"language": "c"}, "language"),
        ({"command": ["{tool}", "{input}"]}, "must hold {pass}"),
        ({"command": ["{tool}", "{pass}"]}, "must hold {input}"),
        ({"command": ["{opt}", "{input}", "{pass}"]}, "opt"),
        ({"command": ["sh", "-c", "{tool} {input} {pass}"]}, "add `baseline`"),
        ({"baseline": ["{tool}", "{input}", "none"]}, "without a pass, subject 'a' exited"),
        ({"command": ["true", "{input}", "{pass}"]}, "lists no passes"),
        ({"passes": []}, "the list is empty"),
    ],
)
def test_a_bad_table_is_refused(farm, table, message):
    prepare(farm, {"a": 0}, **table)
    assert message in farm.cli("hunt", "suite.toml", status=2).stderr


def test_hunts_and_runs_each_need_their_own_tables(farm):
    prepare(farm, {"a": 0})
    assert "only a [hunt]" in farm.run(status=2).stderr
    write(farm, workloads=[{"name": "w", "generator": "shape", "sizes": [2], "command": ["true"]}])
    assert "no [hunt] table" in farm.cli("hunt", "suite.toml", status=2).stderr


@needs("opt-22")
def test_opt_lists_its_passes_and_takes_the_shapes(farm):
    write(farm, hunt=HUNT | {"command": ["opt-22", "-passes={pass}", "{input}", "-disable-output"]})
    result = farm.cli("hunt", "suite.toml", "--budget", "4s")
    assert 200 < int(result.stderr.split(" passes")[0].split()[-1]) < 400
    assert "refused" not in result.stdout
    assert {path.name for path in farm.root.iterdir()} <= {"suite.toml", "results", "tmp"}
