"""Where inputs come from, and how forgiving a suite file is."""

import json
import re

import pytest
from conftest import SOLO, counting, needs, row, workload

NOT_GENERATED = {"generator": None, "sizes": None}


def test_a_subject_gets_the_shard_that_generate_prints(farm):
    farm.suite(workload('cp "$input" $WHO$shard', sizes=[50], shards=2, seed=7))
    farm.run()
    for shard in range(2):
        text = farm.cli("generate", "chains", "--size", 50, "--seed", 7, "--shard", f"{shard}/2")
        assert farm.lines(f"a{shard}") == farm.lines(f"b{shard}") == text.stdout.splitlines()


def test_shards_of_an_own_generator_sum(farm):
    generate = ["sh", "-c", "echo $(({size} + {shard}))"]
    farm.suite(counting("$(cat $input)", generator=None, generate=generate, sizes=[100], shards=3))
    farm.run()
    work = row(farm.compare()["cases"], phase="work")
    assert (work["head"], work["samples"]) == (303, 2)


def test_time_sums_over_shards_and_memory_is_their_maximum(farm):
    farm.suite(workload(shards=3, **SOLO), min_samples=1, max_samples=1)
    farm.run()
    own = [each for each in farm.table("samples") if each["subject"] == 1]
    cases = farm.compare()["cases"]
    assert row(cases, metric="cpu")["head"] == pytest.approx(sum(each["cpu"] for each in own))
    assert row(cases, metric="memory")["head"] == max(each["peak_rss"] for each in own)


def test_a_failing_generator_blames_no_subject(farm):
    generate = ["sh", "-c", "echo no such dialect >&2; exit 1"]
    farm.suite(workload(generator=None, generate=generate))
    assert "no such dialect" in farm.run(status=3).stdout
    assert farm.compare(status=3)["verdict"] == "failed"


def test_files_are_passed_in_place_with_their_arguments(farm):
    for name in ("corpus/one.mlir", "corpus/sub/two.mlir", "big.mlir"):
        farm.write(name, name)
    files = ["corpus/**/*.mlir", {"path": "big.mlir", "args": ["-x", "-y"]}]
    command = ["sh", "-c", 'echo "$@" >> log', "sh", "{input}", "{args}"]
    farm.suite(workload(files=files, command=command, **NOT_GENERATED))
    farm.run()
    expected = ["corpus/one.mlir", "corpus/sub/two.mlir", "big.mlir -x -y"]
    assert set(farm.lines("log")) == {f"{farm.root}/{each}" for each in expected}
    assert row(farm.compare()["cases"], file="corpus/one.mlir", metric="cpu")["size"] is None


@needs("clang-22")
def test_compile_commands_run_in_their_directory(farm):
    farm.write("src/include/answer.h", "")
    farm.write("src/main.c", "#include <answer.h>\nint answer = ANSWER;\n")
    command = "cc -Iinclude -DANSWER=42 -c main.c -o main.o"
    entry = {"directory": str(farm.root / "src"), "file": "main.c", "command": command}
    farm.write("db.json", json.dumps([entry]))
    command = ["clang-22", "{args}", "-c", "{input}", "-o", "{output}"]
    farm.suite(workload(compile_commands="db.json", command=command, **NOT_GENERATED))
    farm.run()
    assert row(farm.compare()["cases"], metric="cpu")["file"].endswith("main.c")
    assert not (farm.root / "src/main.o").exists()


def test_only_a_few_shards_are_on_disk(farm):
    farm.suite(workload('find "$TMPDIR" -name "*.mlir" | wc -l >> log', sizes=[200], shards=20))
    farm.run()
    assert {int(count) for count in farm.lines("log")} <= {1, 2, 3}
    assert not list(farm.scratch.iterdir())


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs("mpirun"))])
def test_bom_crlf_spaced_units_and_awkward_paths(farm, ranks):
    farm.write("mes données/entrée un.mlir", "x")
    text = """\ufeff[measure]
threshold = "2 %"
memory_limit = "8 GB"
max_samples = 2
[[workloads]]
name = "été"
files = ["entrée *.mlir"]
command = ["cp", "{input}", "{output}"]
"""
    farm.write("mes données/ma suite.toml", text.replace("\n", "\r\n"))
    farm.store = farm.root / "résultats d'été"
    farm.cli("run", "mes données/ma suite.toml", "--store", farm.store, "-n", ranks)
    assert row(farm.table("workloads"), name="été")["threshold"] == pytest.approx(0.02)
    assert row(farm.table("cases"), file="entrée un.mlir")


def test_suite_profile_and_compile_commands_as_windows_saves_them(farm):
    texts = {
        "suite.toml": '[[workloads]]\nname = "w"\ncompile_commands = "db.json"\ncommand = ["true"]',
        "db.json": '[{"directory": ".",\n"file": "é.c", "command": "cc é.c"}]',
        "profile.toml": 'nodes = 2\naccount = "é"\n',
        "é.c": "",
    }
    for name, text in texts.items():
        (farm.root / name).write_text(text, "utf-8-sig", newline="\r\n")
    assert "é.c" in farm.run("--dry-run").stdout
    script = farm.cli("submit", "suite.toml", "--cluster", "profile.toml", "--dry-run").stdout
    assert re.search('--account="?é"?\n', script)


def test_a_relative_tmpdir_works_from_another_folder(farm):
    farm.suite(workload('cp "$input" "$output"'))
    farm.write("sub/suite.toml", (farm.root / "suite.toml").read_text())
    farm.env["TMPDIR"] = "tmp"
    farm.cli("run", "sub/suite.toml")


def test_a_suite_error_gives_file_line_key_and_suggestion(farm):
    farm.suite(workload("touch ran"), workload(name="second", shrads=2))
    line = farm.lines("suite.toml").index("shrads = 2") + 1
    assert re.search(rf"suite.toml:{line}: shrads: .*'shards'", farm.run(status=2).stderr)
    assert not (farm.root / "ran").exists()


def test_a_missing_program_is_found_before_anything_runs(farm):
    farm.suite(workload("touch ran"), workload(name="second", command=["no-such-opt"]))
    assert "no-such-opt" in farm.run(status=2).stderr
    assert not (farm.root / "ran").exists()


def test_control_characters_stay_text(farm):
    farm.write("x\x1b[2J\ry.mlir", "")
    command = ["sh", "-c", r"printf '\033[2J\377\a' >&2; false", "{input}"]
    farm.suite(workload(files=["*.mlir"], command=command, **NOT_GENERATED))
    for result in (farm.run("--dry-run"), farm.run(status=3)):
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", result.stdout + result.stderr)
    assert row(farm.compare(status=3)["cases"], file=r"x\x1b[2J\x0dy.mlir")
