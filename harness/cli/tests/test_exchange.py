"""`irfarm import` and `irfarm export`."""

import csv
import io
import json
import math
import os
import random
from pathlib import Path

import pytest
from conftest import costs, counting, needs, row, workload

COMPARE_PY = Path("/usr/share/benchmark/compare.py")
SHARED = Path(os.environ.get("IRFARM_SHARED_DATA", "/nonexistent"))
KEPT = ("subject", "workload", "size", "phase", "metric", "value", "unit", "status", "shard")


def bench(name, time, unit="ns", **keys):
    return {"name": name, "real_time": time, "cpu_time": time, "time_unit": unit} | keys


def bring(farm, subject, *rows, cpus=4, options=(), status=0):
    report = {"context": {"num_cpus": cpus, "host_name": subject}, "benchmarks": rows}
    path = farm.write(f"{subject}.json", json.dumps(report))
    return farm.cli("import", path, "--subject", subject, *options, status=status)


def exported(farm, *options):
    text = farm.cli("export", "--format", "json", *options).stdout
    return json.loads(text, parse_constant=pytest.fail)["rows"]


def test_mixed_units_are_converted_and_aggregates_are_no_samples(farm):
    rms = {"name": "same_RMS", "run_type": "aggregate", "rms": 0.1}
    mean = bench("same_mean", 9e9, run_type="aggregate", run_name="same")
    bring(farm, "a", bench("same", 990, bad=math.nan, worse=-math.inf), mean, rms, bench("slow", 1))
    bring(farm, "b", bench("same", 1.1, "us"), bench("slow", 5))
    result = farm.compare(status=1)
    same = row(result["cases"], workload="same", metric="cpu")
    assert (same["base"], same["samples"], same["verdict"]) == (9.9e-7, 1, "inconclusive")
    assert same["ratio"] == pytest.approx(1100 / 990)
    assert row(result["cases"], workload="slow", metric="cpu")["verdict"] == "regressed"
    assert {each["workload"] for each in result["cases"]} == {"same", "slow"}
    assert result["basis"] == "unpaired"
    assert "same work" in result["notes"][0]


def test_an_error_regresses_and_a_skip_is_incomplete(farm):
    bring(farm, "a", bench("x", 1), bench("y", 1))
    error = bench("x", 0, error_occurred=True, error_message="no file")
    bring(farm, "b", error, bench("y", 0, skipped=True, skip_message="no GPU"))
    cases = farm.compare(status=1)["cases"]
    assert row(cases, workload="x", verdict="regressed")["failures"][0]["message"] == "no file"
    assert row(cases, workload="y", verdict="failed")["failures"][0]["message"] == "skipped: no GPU"


def test_a_falling_rate_regresses(farm):
    bring(farm, "a", bench("x", 1, bytes_per_second=100))
    bring(farm, "b", bench("x", 1, bytes_per_second=10))
    assert row(farm.compare(status=1)["cases"], verdict="regressed")["unit"] == "bytes/s"


def test_unlike_machines_are_refused_until_named_alike(farm):
    bring(farm, "a", bench("x", 1), cpus=4)
    bring(farm, "b", bench("x", 1), cpus=8)
    assert "unlike machines" in farm.cli("compare", "a", "b", status=2).stderr
    bring(farm, "a", bench("x", 1), cpus=4, options=["--machine", "ci"])
    bring(farm, "b", bench("x", 1), cpus=8, options=["--machine", "ci"])
    assert "run on ci" in farm.compare()["notes"][0]


@needs("hyperfine")
def test_hyperfine_times_and_exit_codes(farm):
    farm.execute(["hyperfine", "-Ni", "-r3", "--export-json", "h.json", "true", "false"])
    farm.cli("import", "h.json", "--subject", "a")
    given = json.loads((farm.root / "h.json").read_text())["results"]
    assert [(each["workload"], each["value"], each["status"]) for each in exported(farm)] == [
        (entry["command"], time, status)
        for entry, status in zip(given, ["ok", "failed"], strict=True)
        for time in entry["times"]
    ]


def test_one_refused_file_stops_all(farm):
    farm.write("good.csv", "workload,value\nx,1\n")
    farm.write("bad.csv", "workload,value\nx,1\ny,oops\n")
    means = {"benchmarks": [bench("x_mean", 1, run_type="aggregate")]}
    farm.write("means.json", json.dumps(means))
    result = farm.cli("import", "good.csv", "bad.csv", "means.json", "--subject", "a", status=2)
    assert "bad.csv: line 3, column 2" in result.stderr
    assert "means.json: it has only aggregates" in result.stderr
    assert not farm.store.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16be", "cp1252"])
def test_each_format_as_windows_saves_it(farm, encoding):
    texts = {
        "csv": "workload;value\nété;1,5 s\n",
        "google": '{"benchmarks": [\n{"name": "été", "real_time": 1.5E+9}]}\n',
        "hyperfine": '{"results": [\n{"command": "été", "times": [1.5]}]}\n',
    }
    for name, text in texts.items():
        (farm.root / name).write_text(text, encoding, newline="\r\n")
        options = ["--encoding", encoding] if encoding != "utf-8-sig" else []
        if options:
            assert "--encoding" in farm.cli("import", name, "--subject", name, status=2).stderr
        farm.cli("import", name, "--subject", name, *options)
    assert [(each["workload"], each["value"]) for each in exported(farm)] == [("été", 1.5)] * 3


def test_a_file_without_an_end_is_refused(farm):
    result = farm.cli("import", "/dev/zero", "--subject", "a", status=2)
    assert "/dev/zero is larger than 128 MiB" in result.stderr


def test_importing_again_adds_only_what_is_new(farm):
    farm.write("old.csv", "workload,value,commit\nx,1.5,c1\nx,2.5,c1\n")
    farm.write("new.csv", "Commit;Workload;Value\r\nc1;x;2,5\r\nc1;x;1,5\r\nc2;x;3\r\n")
    farm.cli("import", "old.csv", "old.csv", "--subject", "a")
    assert "Already imported" in farm.cli("import", "old.csv", "--subject", "a").stdout
    farm.cli("import", "new.csv", "--subject", "a")
    assert [each["value"] for each in exported(farm)] == [1.5, 2.5, 3]
    farm.cli("import", "old.csv", "--subject", "b")
    assert len(exported(farm, "--subject", "b")) == 2


@pytest.mark.parametrize("columns", [("commit",), ("date",), ("commit", "date")])
def test_history_finds_the_step_in_each_subject_alone(farm, columns):
    noise = random.Random(1)
    points = [{"commit": f"c0ffee{day:02}", "date": f"2024-03-{day:02}"} for day in range(1, 25)]
    for subject, after in (("a", 130), ("b", 100)):
        lines = [
            ",".join([*(point[each] for each in columns), "x", "ms"])
            + f",{(after if index >= 12 else 100) + noise.gauss(0, 0.5):.2f}"
            for index, point in enumerate(points)
        ]
        if "date" in columns:
            noise.shuffle(lines)
        farm.write("in.csv", "\n".join([",".join(columns) + ",workload,unit,value", *lines]))
        farm.cli("import", "in.csv", "--subject", subject)
    (line,) = json.loads(farm.cli("history", "--format", "json").stdout)["lines"]
    assert [each["name"] for each in line["points"]] == [each[columns[0]] for each in points]
    (change,) = line["changes"]
    assert (change["variant"], change["verdict"]) == ("a", "regressed")
    assert change["ratio"] == pytest.approx(1.3, rel=0.01)
    assert points[12][columns[0]] in farm.cli("history").stdout
    assert row(farm.compare("b", "a")["cases"])["ratio"] == pytest.approx(1.3, rel=0.03)
    if "commit" in columns:
        between = farm.compare("a@c0ffee01", "a")
        assert row(between["cases"])["ratio"] == pytest.approx(1.3, rel=0.03)


def test_a_measured_run_survives_csv(farm):
    failing = workload('[ "$WHO" = a ]', name="fails")
    farm.suite(counting(sizes=[10, 20, 40], shards=2), failing, subjects=costs(a=100, b=150))
    farm.run(status=3)
    farm.cli("export", "-o", "out.csv")
    farm.cli("import", "out.csv", "--store", "again")
    before, after = (
        sorted(repr([each[key] for key in KEPT]) for each in exported(farm, "--store", store))
        for store in ("results", "again")
    )
    assert before == after
    cases = farm.compare("a", "b", "--store", "again", status=1)["cases"]
    work = row(cases, phase="work", size=20)
    assert (work["base"], work["head"], work["verdict"]) == (200, 300, "regressed")
    assert row(cases, workload="fails")["verdict"] == "regressed"
    chosen = exported(farm, "--subject", "b", "--only", "w/20")
    assert {(each["subject"], each["size"]) for each in chosen} == {("b", 20)}


def test_names_stay_text_and_come_back(farm):
    names = ["=SUM(A1)", "-O2", "@x", "'+y", 'a,"b";\r\nc', " pad ", "Total", "µ\x1b[2J", "# n"]
    bring(farm, "a", *(bench(name, 1) for name in names))
    farm.cli("export", "-o", "out.csv")
    rows = list(csv.reader(io.StringIO((farm.root / "out.csv").read_bytes().decode(), newline="")))
    assert not [cell for each in rows for cell in each if cell.startswith(tuple("=+-@"))]
    farm.cli("import", "out.csv", "--subject", "b")
    assert {each["workload"] for each in exported(farm, "--subject", "b")} == set(names)
    assert "\x1b" not in farm.cli("compare", "a", "b", "--all").stdout


def test_a_refused_export_leaves_its_file_and_a_damaged_run_is_incomplete(farm):
    bring(farm, "a", bench("x", 1))
    bring(farm, "b", bench("x", 1))
    kept = farm.write("out", "kept")
    for option in ("--run=9", "--suite=z", "--subject=z", "--only=z", "--format=google-benchmark"):
        farm.cli("export", option, "-o", kept, status=2)
        assert kept.read_text() == "kept"
    farm.run_files()[0].write_bytes(b"torn")
    assert len(farm.cli("export", status=3).stdout.splitlines()) == 3


@pytest.mark.skipif(not COMPARE_PY.exists(), reason="libbenchmark-tools is not installed")
def test_compare_py_reads_the_export(farm):
    for subject, scale in (("a", 1), ("b", 1.5)):
        bring(farm, subject, *(bench("x", scale * (100 + n), "ms") for n in range(9)))
    farm.suite(counting(shards=2), subjects=costs(c=1, d=2))
    farm.run()
    for subject in "abcd":
        farm.cli("export", "--format", "google-benchmark", "--subject", subject, "-o", subject)

    def differences(*files):
        result = farm.execute(["/usr/bin/python3", COMPARE_PY, "-d", "diff", "benchmarks", *files])
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads((farm.root / "diff").read_text())

    slower = row(differences("a", "b"), name="x")
    assert [each["cpu"] for each in slower["measurements"]] == pytest.approx([0.5] * 9)
    assert slower["utest"]["cpu_pvalue"] < 0.001
    assert len(row(differences("c", "d"), name="w/10")["measurements"]) == 2
    assert json.loads((farm.root / "d").read_text())["benchmarks"][0]["work"] == 4


@pytest.mark.skipif(not SHARED.exists(), reason="IRFARM_SHARED_DATA is not set")
def test_public_files(farm):
    for subject, name in (("a", "test1_run1"), ("b", "test1_run2")):
        farm.cli("import", SHARED / f"google-benchmark/{name}.json", "--subject", subject)
    cases = farm.compare(status=1)["cases"]
    assert row(cases, workload="BM_100xSlower", metric="cpu")["verdict"] == "regressed"
    assert row(cases, workload="BM_100xFaster", metric="cpu")["verdict"] == "improved"
    assert row(cases, workload="BM_DifferentTimeUnit", metric="cpu")["head"] == 1e-9
    (real,) = SHARED.glob("dtoa-benchmark/*.json")
    farm.cli("import", real, SHARED / "hyperfine/two.json", "--subject", "c")
    rows = exported(farm, "--subject", "c")
    first = row(rows, workload="double-conversion/d1", metric="cpu")
    assert first["value"] == pytest.approx(7.0629254545e-3)
    given = json.loads((SHARED / "hyperfine/two.json").read_text())["results"][1]
    times = [each["value"] for each in rows if each["workload"] == given["command"]]
    assert times == given["times"]
