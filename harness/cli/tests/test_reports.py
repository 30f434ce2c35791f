"""The text, Markdown and JUnit reports of a comparison."""

import json
import subprocess
import unicodedata
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

import pytest
from conftest import IRFARM, SOLO, costs, counting, needs, report, row, timed, workload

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


def test_how_a_change_is_spelled(farm):
    spellings = {
        199_999: "2×",
        199_900: "+99.9%",
        99_999: "+0.0%",
        1000: "-99.0%",
        125: "0.00125×",
        123_456_789: "1235×",
    }
    rows = [counting(f"$((COST > 1 ? {head} : 100000))", name=f"w{head}") for head in spellings]
    farm.suite(*rows, subjects=costs(a=1, b=2))
    farm.run()
    cells = [line.split() for line in write(farm, "text", "--all").splitlines() if "exact" in line]
    assert {int(each[5]): each[6] for each in cells} == spellings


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


def test_a_new_failure_leads_even_a_count_that_left_zero(farm):
    farm.suite(counting("$((COST - 1))"), breaking(farm), subjects=costs(a=1, b=2))
    farm.run(status=3)
    findings = farm.compare(status=1)["findings"]
    assert [each["workload"] for each in findings] == ["broken", "w"]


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
    prose = [
        line
        for line in text.splitlines()
        if not line.startswith("    ") or " " in line.strip(" \\")
    ]
    assert max(map(columns, prose)) <= 100
    assert "".join(text.replace("|", "").split()).count("y" * 300) == 2
    assert "\x1b" not in text


def test_a_narrow_table_breaks_at_spaces_before_it_breaks_a_name(farm):
    name = "a-name-wider-than-other-columns"
    farm.suite(timed("1000 * size * size", name=name, sizes=SIZES))
    farm.run()
    lines = [line for line in write(farm, "text", status=0).splitlines() if "n^2.00" in line]
    assert lines
    assert all(name in line and "worse than linear" not in line for line in lines)


def test_a_history_fits_100_columns(farm):
    name = "検" * 70
    days = [f"{name},{'p' * 90},{1 + 2 * (day > 9)},s,2024-03-{day:02}\n" for day in range(1, 20)]
    farm.write("in.csv", "workload,phase,value,unit,date\n" + "".join(days))
    farm.cli("import", "in.csv", "--subject", "ci")
    text = farm.cli("history", "--all").stdout
    assert max(map(columns, text.splitlines())) <= 100
    assert text.count("検") == 2 * len(name)


def test_a_phase_that_came_or_went_is_listed_once_unless_it_is_brief(farm):
    phases = [
        {"name": "NAME", "cpu_s": "=$((size * 1000))e-6"},
        {"name": "brief-NAME", "cpu_s": 0.001},
        {"name": "tiny", "cpu_s": 0.001},
    ]
    script = report({"phases": phases}).replace("NAME", "only-'$WHO'")
    farm.suite(workload(script, phases="irfarm", sizes=[10, 20]))

    def listed(text):
        rows = [line.replace("|", "").split() for line in text.splitlines() if "judged " in line]
        return [" ".join(each[2:8]) for each in rows if each[0] == "not"]

    text = farm.run().stdout
    expected = ["w 20 only-a cpu 20.0 ms", "w 20 only-b cpu 20.0 ms"]
    assert listed(text) == listed(write(farm, "markdown", status=0)) == expected
    result = farm.compare()
    assert len(listed(write(farm, "text", "--all", status=0))) == len(result["unjudged"]) == 10
    quiet = [each for each in result["cases"] if each["metric"] == "memory"]
    hidden = 8 + sum(each["verdict"] == "unchanged" for each in quiet)
    assert f"Not listed: {hidden} other measures" in text


def test_only_the_inconclusive_phases_that_moved_most_are_listed(farm):
    # b takes as long as a in one round, and three times as long in the other.
    phases = [{"name": f"p{n}", "cpu_s": f"=$(({n} * factor))e-2"} for n in range(1, 9)]
    factor = "factor=1; [ $WHO = a ] || mkdir seen || factor=3; "
    script = factor + report({"phases": phases})
    farm.suite(workload(script, phases="irfarm", **SOLO), threshold="50%")
    farm.run()

    def listed(text):
        return [f"p{n}" for n in range(1, 9) if f" p{n} cpu" in text]

    text = farm.execute([IRFARM, "compare", "a", "b"]).stdout
    assert listed(text) == ["p4", "p5", "p6", "p7", "p8"]
    assert "Not listed: 3 inconclusive that moved less" in text
    assert len(listed(farm.execute([IRFARM, "compare", "a", "b", "--all"]).stdout)) == 8


def test_a_ladder_that_is_too_small_says_so_and_shows_no_exponents(farm):
    farm.suite(workload(sizes=[10, 20, 40]))
    farm.run()
    assert row(farm.compare()["scaling"], phase="total")["verdict"] == "inconclusive"
    for kind in ("text", "markdown", "junit"):
        text = write(farm, kind, status=0)
        assert "start-up is too much of its cost" in text
        assert "n^" not in text


def test_growth_that_is_worse_than_linear_is_told_though_unchanged(farm):
    farm.suite(timed("1000 * size * size", sizes=SIZES))
    farm.run()
    for kind in ("text", "markdown"):
        shown = write(farm, kind, status=0).split("<details>")[0]
        assert "n^2.00" in shown
        assert "worse than linear" in shown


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
    assert text.count("irfarm run") == 1


def test_junit_has_a_test_for_each_verdict(farm):
    both = workload("false", name="both")
    farm.suite(counting(name=MARKUP, sizes=SIZES), breaking(farm), both, subjects=costs(a=1, b=20))
    farm.run(status=3)
    result = json.loads(write(farm, "json"))
    totals = [each for each in result["totals"] if each["verdict"] != "inconclusive"]
    verdicts = [each["verdict"] for each in totals + result["cases"] + result["scaling"]]
    for arguments, unsure in (([], "skipped"), (["--strict"], "error")):
        (suite,) = ET.fromstring(write(farm, "junit", *arguments))
        expected = {"failure": verdicts.count("regressed"), "error": 1, "skipped": 0}
        expected[unsure] += verdicts.count("inconclusive")
        assert {tag: len(suite.findall(f"*/{tag}")) for tag in expected} == expected
        assert [int(suite.get(key)) for key in ("failures", "errors", "skipped")] == [
            *expected.values()
        ]
        names = {(test.get("classname"), test.get("name")) for test in suite.iter("testcase")}
        # GitLab shows an element's text, and not its message.
        assert all(each.get("message") in each.text for each in suite.findall("*/*[@message]"))
        assert len(names) == int(suite.get("tests")) == len(verdicts) + 1
    assert ("suite." + MARKUP, MARKUP + " 10: work") in names
    tests = [{"name": test.get("name"), "text": test[0].text} for test in suite.iter("testcase")]
    assert MARKUP in row(tests, name="broken 10: total cpu")["text"]
    assert "b against a" in suite.findtext("system-out")


def test_a_revision_that_does_not_build_is_in_every_format(farm, project):
    project.commit(broken=True)
    farm.run("--rev", "HEAD~1", "--rev", "HEAD", status=3)
    for kind in ("text", "markdown", "junit"):
        text = farm.cli("compare", "HEAD~1", "HEAD", "--format", kind, status=3).stdout
        assert "a missing semicolon" in text


def test_a_very_long_line_of_a_log_keeps_its_ends(farm, project):
    farm.write("build.sh", "printf 'first %15000s last' | tr ' ' '\\1'; exit 1")
    project.commit()
    farm.run("--rev", "HEAD~1", "--rev", "HEAD", status=3)
    text = farm.cli("compare", "HEAD~1", "HEAD", "--format", "markdown", status=3).stdout
    assert [text.count(part) for part in ("| first", "| …\n", "last\n")] == [2, 2, 2]
    assert len(text) < 4000
