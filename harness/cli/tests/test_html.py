"""The HTML pages, as headless Chromium shows them."""

import shlex

import pytest
from conftest import costs, counting, report, row, timed, workload
from viewer import CSS, ENTER, HOME, LEFT

MARKUP = '</script><!-- <script>document.title="x"</script> <img src=x> &amp; {body}'


def steep_and_flat(farm):
    """On b, the phase `pass` turns quadratic, and `parse` stays."""
    phases = [
        {"name": "parse", "cpu_s": "=$((10000 * size))e-6"},
        {"name": "pass", "cpu_s": "=$((COST > 1 ? 20000 * size * size : 1000 * size))e-6"},
    ]
    steep = workload(report({"phases": phases}), name="steep", phases="irfarm", sizes=[10, 20, 40])
    farm.suite(steep, counting("7", name="flat"), subjects=costs(a=1, b=2))
    farm.run()


def test_a_regression_with_its_pairs_curves_and_phases(farm, viewer):
    steep_and_flat(farm)
    verdict = farm.compare(status=1)
    viewer.show("compare", "a", "b", status=1)
    assert viewer.text("h1") == "▲ Regressed: b against a"
    assert viewer.text(".lead") == "Regressions in 1 workload: steep."
    (finding,) = viewer.all("section > .finding[data-tone=regressed]")
    for part in ("steep 40", "pass cpu · 3 sizes", "800×", "40.0 ms → 32.0 s", "2 pairs"):
        assert part in finding.text
    band, dot = (finding.find_element(CSS, name).rect for name in (".band", ".estimate"))
    assert dot["x"] > band["x"] + band["width"]

    finding.find_element(CSS, "summary").send_keys(ENTER)
    viewer.open_everything()
    assert finding.find_element(CSS, "pre").text == verdict["findings"][0]["reproduce"]
    assert viewer.cells(finding) == [[pair, "40 ms", "32 s", "800×"] for pair in "12"]

    ladder = row(verdict["scaling"], phase="pass")
    card = viewer.section("Scaling").find_element(CSS, "figure")
    assert f"a n^{ladder['base_exponent']:.2f}" in card.text
    assert f"b n^{ladder['head_exponent']:.2f}" in card.text
    # The costs are an exact power, so the fitted line ends on the last point.
    line = card.find_element(CSS, ".chart .head .curve").get_attribute("points").split()
    last = card.find_elements(CSS, ".chart .head .mark")[-1]
    place = [float(last.get_attribute(name)) for name in ("cx", "cy")]
    assert [float(each) for each in line[-1].split(",")] == pytest.approx(place, abs=0.5)

    _, first, second = viewer.cells(viewer.section("Phases").find_element(CSS, "figure"))
    assert first[:4] == ["▲ pass cpu", "40.0 ms", "32.0 s", "+32 s"]
    assert second[:4] == ["✓ parse cpu", "400 ms", "400 ms", "0 s"]

    viewer.show("compare", "b", "b")
    viewer.open_everything()
    assert "b grows worse than linearly in steep." in viewer.text(".banner")

    viewer.show("compare", "b", "a")
    viewer.open_everything()
    assert viewer.cells(viewer.all(".finding[data-tone=improved]")[0])[0][1:] == [
        "32 s",
        "40 ms",
        "0.00125×",
    ]


def test_sorting_and_filtering_reach_rows_that_are_not_shown(farm, viewer):
    farm.suite(counting("$((COST * size))", sizes=list(range(2, 17))), subjects=costs(a=1, b=20))
    farm.run()
    verdict = farm.compare(status=1)
    viewer.show("compare", "a", "b", status=1)
    table = viewer.section("All series")
    total = len(verdict["cases"]) + len(verdict["unjudged"])
    assert f"25 of {total} shown" in table.text
    table.find_element("xpath", ".//button[.='Show more']").send_keys(ENTER)
    assert len(viewer.cells(table)) == total

    table.find_element(CSS, "input").send_keys("WORK 1")
    heading = table.find_element("xpath", ".//th/button[.='b']")
    heading.send_keys(ENTER)
    levels = [str(20 * size) for size in range(10, 17)]
    assert [cells[4] for cells in viewer.cells(table)] == levels[::-1]
    heading.send_keys(ENTER)
    assert [cells[4] for cells in viewer.cells(table)] == levels
    table.find_element(CSS, "button.open").send_keys(ENTER)
    assert table.find_element(CSS, "pre").text.endswith("--only w/10")
    table.find_element(CSS, "select").send_keys("unchanged")
    assert "Nothing matches" in table.text


def test_themes_and_a_narrow_screen(farm, viewer):
    steep_and_flat(farm)
    viewer.show("compare", "a", "b", status=1)

    def brightness():
        colour = viewer.all("body")[0].value_of_css_property("background-color")
        return int(colour.split("(")[1].split(",")[0])

    assert brightness() > 200
    dark = [{"name": "prefers-color-scheme", "value": "dark"}]
    viewer.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": dark})
    assert brightness() < 50
    viewer.all("#theme")[0].send_keys(ENTER)
    viewer.browser.refresh()
    assert brightness() > 200

    viewer.resize(360)
    viewer.open_everything()
    assert viewer.browser.execute_script("return document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("scripts", [True, False])
def test_failures_show_their_logs_as_text(farm, viewer, scripts):
    (farm.root / "log").write_bytes(MARKUP.encode() + b"\n\tbad \xff\x1b[2J")
    farm.write(f"inputs/{MARKUP.replace('/', '')}", "")
    broken = workload("[ $WHO = a ] || { cat log >&2; exit 1; }", name="broken")
    slow = counting(name="slow", generator=None, sizes=None, files=["inputs/*"])
    slow["command"].remove("size={size}")
    farm.suite(broken, slow, subjects=costs(a=1, b=20))
    farm.run(status=3)
    viewer.show("compare", "a", "b", status=1, scripts=scripts)
    assert viewer.browser.title == "regressed: b against a · irfarm"
    first, second = viewer.all("section > .finding[data-tone=regressed]")
    assert "broken 10" in first.text
    assert MARKUP.replace("/", "") in second.text
    failure = row(farm.compare(status=1)["cases"], workload="broken")["failures"][0]
    assert viewer.section("Failed and missing").find_element(CSS, ".command pre").text.split() == (
        failure["reproduce"].split()
    )
    if scripts:
        viewer.open_everything()
        assert len(viewer.all(".task.failed")) >= 1
    logs = [each.get_attribute("textContent") for each in viewer.all(".log")]
    assert logs == [MARKUP + "\n\tbad \ufffd\\x1b[2J"] * (1 + scripts)
    assert (len(viewer.all("script")), viewer.all("img")) == (2, [])


def test_a_timeout_ends_a_ladder_and_leaves_cases_missing(farm, viewer):
    stalls = workload("[ $WHO$size != b20 ] || sleep 100", sizes=[10, 20, 40])
    farm.suite(stalls, timeout="2s")
    farm.run(status=3)
    viewer.show("compare", "a", "b", status=1)
    viewer.open_everything()
    assert "not run, because size 20 timed out" in viewer.section("Failed and missing").text
    assert "timed out ↑" in viewer.section("Scaling").text


def test_the_policy_refuses_a_script_that_is_not_the_pages_own(farm, viewer):
    farm.store.mkdir()
    viewer.show("history")
    assert "No history" in viewer.text("h1")
    edited = farm.root / "edited.html"
    added = "<main><script>document.title = 'ran'</script>"
    edited.write_text((farm.root / "page0.html").read_text().replace("<main>", added))
    viewer.open(edited)
    assert viewer.browser.title != "ran"
    (refusal,) = viewer.browser.get_log("browser")
    assert "Content Security Policy" in refusal["message"]


def test_each_rank_has_a_lane(farm, viewer):
    farm.suite(workload(name="one", shards=3), workload(name="two"))
    farm.run("-n", 2)
    viewer.show("compare", "a", "b")
    ranks = [sample["rank"] for sample in farm.table("samples")]
    lanes = viewer.cells(viewer.section("Ranks"))
    assert [(int(each[0]), int(each[2])) for each in lanes] == [
        (rank, ranks.count(rank)) for rank in sorted(set(ranks))
    ]
    viewer.section("Ranks").find_element(CSS, "select").send_keys("two")
    assert {each.get_attribute("title")[:3] for each in viewer.all(".task:not(.dim)")} == {"two"}


def test_subjects_that_were_not_a_pair(farm, viewer):
    def samples():
        viewer.open_everything()
        table = viewer.section("All series")
        return viewer.cells(
            table.find_element("xpath", ".//tr[td='pass cpu']/following::table[1]"),
            ":scope > tbody tr",
        )[0]

    farm.suite(timed("COST * 10000"), subjects=costs(a=1, b=2, c=300))
    farm.run()
    viewer.show("compare", "b", "c", status=1)
    assert "chained" in viewer.section("Notes").text
    assert samples() == ["1", "20 ms", "3 s"]

    viewer.show("compare", "a", "a")
    assert viewer.text("h1") == "✓ Measured: a alone"
    assert samples() == ["1", "10 ms"]

    farm.suite(timed("COST * 10000"), subjects=costs(d=900))
    farm.run()
    viewer.show("compare", "a", "d", status=1)
    assert samples() == ["1", "10 ms", "9 s"]
    assert len(viewer.all(".lanes")) == 2


def test_ab(viewer):
    viewer.show("ab", "true", "false", "--max-samples", 2, status=1)
    viewer.open_everything()
    assert viewer.text("h1") == "▲ Regressed: B against A"
    assert "B is false" in viewer.section("Notes").text


def test_imports(farm, viewer):
    for name, value in (("old", 1), ("new", 30)):
        farm.write("in.csv", f"workload,value,unit\nw,{value},s\n")
        farm.cli("import", "in.csv", "--subject", name)
    viewer.show("compare", "old", "new", status=1)
    viewer.open_everything()
    assert viewer.cells(viewer.all(".finding")[0]) == [["1", "1 s", "30 s"]]
    assert "Ranks" not in viewer.titles()
    assert "command" not in viewer.text("main")
    assert viewer.all(".command") == []

    days = [f"w,{1.234 if day < 15 else 2.5},s,2024-03-{day:02} 06:30\n" for day in range(1, 29)]
    farm.write("in.csv", "workload,value,unit,date\n" + "".join(days))
    farm.cli("import", "in.csv", "--subject", "ci", "--store", "days")
    viewer.show("history", "--store", "days")
    viewer.open_everything()
    assert "after 2024-03-14 06:30:00 up to 2024-03-15 06:30:00" in viewer.text(".card h3")
    viewer.all(".card .chart")[0].send_keys(HOME)
    assert viewer.text(".readout") == "1.234 s at 2024-03-01 06:30:00"
    assert "2024-03-01" in [each.text for each in viewer.all(".card .chart text")]


def test_imported_commits_are_linked_inside_their_repository(farm, project, viewer):
    project.git("remote", "add", "origin", "git@github.com:o/r.git")
    commits = project.commits(8)
    rows = [f"w,{1 + 2 * (index > 3)},s,{each}\n" for index, each in enumerate(commits)]
    farm.write("in.csv", "workload,value,unit,commit\n" + "".join(rows))
    farm.cli("import", "in.csv", "--subject", "ci")
    page = farm.root / "page.html"
    arguments = ["history", "--store", farm.store, "--format", "html", "-o", page]
    farm.cli(*arguments, under=["env", "-C", project.folder])
    viewer.open(page, scripts=False)
    assert viewer.links() == {"https://github.com/o/r/commit/" + commits[4]}


def test_a_night_and_its_history_name_the_commit(farm, project, viewer):
    project.suite(phases="irfarm", threshold="900%", min_samples=2, max_samples=2)
    project.git("remote", "add", "origin", "https://me:secret@gitlab.example.org/team/cc.git")
    baseline = project.commit(w=1000)
    project.night("--no-fetch")
    (latest,) = farm.store.glob("nights/*/latest")
    viewer.open(latest.resolve() / "night.html")
    assert viewer.text("h1") == "✓ Baseline: project on HEAD"

    parent, culprit = project.commit(), project.commit(MARKUP, w=123456)
    head = project.commit()
    project.night("--no-fetch", status=1)
    url = "https://gitlab.example.org/team/cc/-/commit/" + culprit
    for name, selector in (("night", ".culprit"), ("history", ".card")):
        page = latest.resolve() / f"{name}.html"
        assert "secret" not in page.read_text()
        for scripts in (False, True):
            viewer.open(page, scripts)
            assert "Regressed" in viewer.text("h1")
            assert f"{culprit[:12]} {MARKUP}" in viewer.text(selector)
            assert url in viewer.links()
        viewer.open_everything()
        if name == "night":
            assert viewer.cells(viewer.all(".finding")[0])[0][1:3] == ["1000", "124456"]

    assert viewer.text(".readout").startswith(f"124456 at {head[:12]} Change")
    viewer.all(".card .chart")[0].send_keys(LEFT)
    assert viewer.text(".readout").startswith(f"1000 at {baseline[:12]} Change")
    command = shlex.split(viewer.text(".card pre"))
    assert command[3:7] == ["--rev", parent[:12], "--rev", culprit[:12]]
    farm.cli(*command[1:])

    farm.cli("acknowledge", culprit, "--reason", "a new check")
    viewer.show("history")
    assert "No new regression" in viewer.text("h1")
    assert "reason: a new check" in viewer.text(".card")


def test_a_night_with_creep_and_no_single_culprit(farm, project, viewer):
    project.suite(threshold="5%")
    project.night()
    for status in (0, 0, 1):
        last = project.commit(w=20)
        project.night(status=status)
    (latest,) = farm.store.glob("nights/*/latest")
    viewer.open(latest.resolve() / "night.html")
    viewer.open_everything()
    assert "Gradually over" in viewer.text(".culprit")
    assert last[:12] in viewer.text(".culprit")
    overnight, creep = (each.text for each in viewer.all(".part h2"))
    assert overnight.endswith("unchanged")
    assert f"against {project.first[:12]} ▲ regressed" in creep
    base, head = viewer.cells(viewer.all(".finding")[0])[0][1:3]
    assert [float(each.removesuffix(" µs")) for each in (base, head)] == pytest.approx(
        [1, 1.06], abs=0.003
    )


def test_a_revision_that_did_not_build(farm, project, viewer):
    broken = project.commit(broken=True)
    farm.run("--rev", project.first, "--rev", broken, status=3)
    viewer.show("compare", project.first, broken, status=3)
    viewer.open_everything()
    assert "Failed" in viewer.text("h1")
    assert "error: a missing semicolon" in viewer.text(".log")
    assert viewer.links() == set()
    viewer.show("history")
    viewer.open_everything()
    assert f"Did not build: {broken[:12]}" in viewer.section("Notes").text


def test_commit_links_follow_the_remote(farm, project):
    farm.run("--rev", "main")
    for remote, prefix in {
        "git@github.com:o/r.git": "https://github.com/o/r/commit/",
        "ssh://git@ssh.github.com:443/o/r": "https://github.com/o/r/commit/",
        "https://x:p@ss@github.com/o/r/": "https://github.com/o/r/commit/",
        "http://gitlab.lan:8080/a/b/c.git": "http://gitlab.lan:8080/a/b/c/-/commit/",
        "https://gitlab.com:12/34@gitlab.com/o/r": None,
        "https://github.com/o/r?token=1": None,
        "javascript://github.com/o/r": None,
        "git@github.com-work:o/r": None,
        "https://example.org/github/r": None,
        "/srv/github.com/o/r": None,
    }.items():
        project.git("config", "remote.upstream.url", remote)
        page = farm.cli("compare", "main", "main", "--format", "html").stdout
        links = [each.split('"')[0] for each in page.split('<a href="')[1:]]
        assert links == ([prefix + project.first] if prefix else []), remote
