"""The text, Markdown and JUnit reports of a comparison."""

import json
import subprocess
import unicodedata
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

import pytest
from conftest import IRFARM, costs, counting, needs, report, row, timed, workload

SIZES = [10, 20, 40, 80, 160]
MARKUP = "<img src=x> | `a` *b* _c_ [d](e) @all #1 www.example.org :x: &amp; ]]> $f$ ~~g~~ \\"


def columns(line):
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line)


def write(farm, kind, *arguments, status=1):
    return farm.cli("compare", "a", "b", "--format", kind, *arguments, status=status).stdout


def breaking(farm, name="broken"):
    """A workload that fails on b, with MARKUP and an escape sequence in its log."""
    farm.write("log", f"{MARKUP}\n```\n\x1b[2J\uffff" + "y" * 300)
    return workload("[ $WHO = a ] || { cat log >&2; exit 1; }", name=name)


def test_five_sizes_are_one_finding(farm):
    farm.suite(counting("$((COST * size))", sizes=SIZES), subjects=costs(a=1, b=20))
    text = farm.run().stdout
    (line,) = [each for each in text.splitlines() if each.startswith("regressed")]
    assert line.split()[:6] == ["regressed", "w", "160", "work", "160", "3200"]
    assert "Also at 10, 20, 40 and 80: 20×." in text
    assert write(farm, "text", "--all").count("\nregressed") == len(SIZES)
    assert write(farm, "markdown").count("**regressed**") == 1
    assert len(farm.compare(status=1)["findings"]) == 1


def test_growth_joins_its_finding_and_the_largest_change_leads(farm):
    farm.suite(
        counting("$((COST > 1 ? 20 : 1))", name="mild"),
        timed("COST > 1 ? 20000 * size * size : 1000 * size", name="steep", sizes=SIZES),
        subjects=costs(a=1, b=2),
    )
    farm.run()
    steep, mild = farm.compare(status=1)["findings"]
    assert "Growth went from n^1.01 to n^2.00, worse than linear." in steep["summary"]
    assert steep["reproduce"].endswith("--only steep")
    assert mild["reproduce"].endswith("--only mild/10")


def test_the_command_of_a_finding_measures_just_that(farm):
    files = [str(farm.write(name, "").name) for name in ("it's [1].ir", "it's 1.ir")]
    chosen = counting("$COST", name="-w*", generator=None, sizes=None, files=["*.ir"])
    chosen["command"] = [word for word in chosen["command"] if "={s" not in word]
    farm.suite(chosen, subjects=costs(a=1, b=20))
    farm.run()
    command = write(farm, "text").split("again:\n")[1].split("\n\n")[0]
    assert farm.execute(["sh", "-c", command.replace("irfarm", IRFARM, 1)]).returncode == 0
    assert [case["file"] for case in farm.table("cases")] == files[:1]


def test_the_command_of_a_finding_names_its_commits(farm, project):
    head = project.commit(w=100)
    farm.run("--rev", "HEAD~1", "--rev", "HEAD")
    (finding,) = farm.compare("HEAD~1", "HEAD", status=1)["findings"]
    assert f"--rev {project.first[:12]} --rev {head[:12]}" in finding["reproduce"]


def test_text_fits_100_columns(farm):
    base, head = "base-" + "x" * 110, "head-" + "検" * 60
    subjects = {base: {"env": {"COST": "1", "WHO": "a"}}, head: {"env": {"COST": "20"}}}
    farm.suite(counting(name="w" * 130, sizes=SIZES), breaking(farm), subjects=subjects)
    text = farm.run(status=3).stdout + farm.cli("compare", base, head, "--all", status=1).stdout
    prose = [line for line in text.splitlines() if not line.startswith("    ") or " " in line.strip(" \\")]
    assert max(map(columns, prose)) <= 100
    assert "".join(text.replace("|", "").split()).count("y" * 300) == 2
    assert "\x1b" not in text


@needs("script")
@pytest.mark.parametrize("ranks", ["", "-n 2"])
def test_colour_is_for_a_terminal_that_wants_it(farm, ranks):
    farm.suite(counting(), subjects=costs(a=1, b=20))

    def shown(variables="", pipe=""):
        line = f"env TERM=xterm NO_COLOR= {variables} {IRFARM} run suite.toml {ranks} 2>log {pipe}"
        return farm.execute(["script", "-qec", line, "/dev/null"]).stdout

    assert "\x1b[1;31mREGRESSED\x1b[0m" in shown()
    for text in (shown("NO_COLOR=1"), shown("TERM=dumb"), shown(pipe="| cat")):
        assert text.startswith("REGRESSED")
        assert "\x1b" not in text


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text, self.prose, self.in_code = set(), "", "", False
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        command = ["cmark-gfm", "--unsafe", *extensions]
        self.feed(subprocess.check_output(command, input=markdown, text=True))

    def handle_starttag(self, tag, _attributes):
        self.tags.add(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, _tag):
        self.in_code = False

    def handle_data(self, data):
        self.text += data
        self.prose += "" if self.in_code else data


@needs("cmark-gfm")
def test_markdown_keeps_text_as_text(farm):
    farm.suite(counting(name=MARKUP), breaking(farm, "1. " + MARKUP), subjects=costs(a=1, b=20))
    farm.run(status=3)
    page = Page(write(farm, "markdown"))
    table = {"table", "thead", "tbody", "tr", "th", "td", "strong"}
    assert page.tags == table | {"h3", "p", "code", "pre", "details", "summary", "sub"}
    assert f"\n{MARKUP} 10\nwork\n1\n20\n20×\nexact\n" in page.text
    assert f"| {MARKUP}\n" in page.text
    assert not set("@#$") & set(page.prose)


def test_markdown_fits_a_comment(farm):
    counters = [{"name": f"c{n}-" + "x" * 40, "value": "=$COST", "exact": True} for n in range(900)]
    farm.write("count", report({"counters": counters}))
    farm.suite(workload(". ./count", phases="irfarm"), subjects=costs(a=1, b=20))
    farm.run()
    text = write(farm, "markdown")
    assert 30_000 < len(text.encode()) < 65_536
    # With the total, which is unchanged.
    assert f"Left out for length: {901 - text.count('**regressed**')} findings" in text
    assert text.split("<details>")[0].count("**regressed**") == 20


def test_junit_has_a_test_for_each_verdict(farm):
    both = workload("false", name="both")
    farm.suite(counting(name=MARKUP, sizes=SIZES), breaking(farm), both, subjects=costs(a=1, b=20))
    farm.run(status=3)
    result = json.loads(write(farm, "json"))
    verdicts = [each["verdict"] for each in result["cases"] + result["scaling"]]
    for arguments, unsure in (([], "skipped"), (["--strict"], "error")):
        (suite,) = ET.fromstring(write(farm, "junit", *arguments))
        expected = {"failure": verdicts.count("regressed"), "error": 1, "skipped": 0}
        expected[unsure] += verdicts.count("inconclusive")
        assert {tag: len(suite.findall(f"*/{tag}")) for tag in expected} == expected
        assert [int(suite.get(key)) for key in ("failures", "errors", "skipped")] == [*expected.values()]
        names = {(test.get("classname"), test.get("name")) for test in suite}
        assert len(names) == int(suite.get("tests")) == len(verdicts) + 1
    assert ("suite." + MARKUP, MARKUP + " 10: work") in names
    tests = [{"name": test.get("name"), "text": test[0].text} for test in suite]
    assert MARKUP in row(tests, name="broken 10: total cpu")["text"]


def test_a_revision_that_does_not_build_is_in_every_format(farm, project):
    project.commit(broken=True)
    farm.run("--rev", "HEAD~1", "--rev", "HEAD", status=3)
    for kind in ("text", "markdown", "junit"):
        text = farm.cli("compare", "HEAD~1", "HEAD", "--format", kind, status=3).stdout
        assert "a missing semicolon" in text
