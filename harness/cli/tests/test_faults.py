"""Subjects that misbehave."""

import pytest
from conftest import row, workload

HANGS = {"timeout": "2s"}
FAULTS = {
    "crash": ("kill -SEGV $$", {}, "signal 11"),
    "hang": ("trap '' TERM; sleep 600", HANGS, "timed out"),
    "fork-and-crash": ("sleep 600 & setsid sleep 600 & exit 9", {}, "status 9"),
    "daemon": ("setsid sleep 600 &", {}, "left"),
    "flood-stdout": ("exec yes", HANGS, "timed out"),
    "flood-stderr": ("exec yes >&2", {}, "flooded"),
    "flood-output": ('exec yes > "$output"', {}, "flooded"),
    "memory": ("exec tail /dev/zero", {"memory_limit": "64MiB"}, "memory limit"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_its_own_case_and_leaves_no_process(farm, fault):
    script, limits, message = FAULTS[fault]
    bad = workload(f'echo > "$output"; [ $WHO = a ] && exit; {script}', "bad", **limits)
    farm.suite(bad, workload(name="good"), pairing="duet")
    # The harness's own limit is half of the free disk, which is too much for a test to write.
    farm.run(status=3, under=["prlimit", f"--fsize={256 << 20}"])
    assert not farm.processes()
    assert not list(farm.scratch.iterdir())
    cases = farm.compare(status=1)["cases"]
    assert message in row(row(cases, workload="bad")["failures"], subject="b")["message"]
    assert row(cases, workload="good", metric="cpu")["samples"] == 2


def test_the_tail_of_standard_error_is_kept(farm):
    farm.suite(workload("seq 100000 >&2; false"), subjects={"a": {}})
    assert "| 100000" in farm.run(status=3).stdout
    tail = farm.table("failures")[0]["stderr_tail"]
    assert tail.endswith("99999\n100000\n")
    assert len(tail) < 20000


@pytest.mark.parametrize("separator", ["; ", "\n"], ids=["one-line", "two-lines"])
@pytest.mark.parametrize("own_generator", [False, True])
def test_the_printed_command_reproduces_the_failure(farm, separator, own_generator):
    script = f'[ $WHO$shard = b1 ] || exit 0{separator}cksum < "$input" >> "it\'s seen"; exit 7'
    source = {"generator": None, "generate": ["echo", "{seed} {shard}"]} if own_generator else {}
    farm.suite(workload(script, shards=2, seed=5, **source))
    text = farm.run(status=3).stdout
    command = text.split("To reproduce:\n")[1].split("\n\n")[0]
    before = len(farm.lines("it's seen"))
    assert farm.execute(["bash", "-c", f"cd /; {command}"]).returncode == 7, command
    seen = farm.lines("it's seen")
    assert len(seen) == before + 1
    assert len(set(seen)) == 1


def test_a_ladder_stops_at_a_timeout_and_keeps_the_lower_bound(farm):
    script = "echo $size >> log; [ $WHO = a -o $size -lt 20 ] || sleep 600"
    farm.suite(workload(script, sizes=[10, 20, 40, 80]), metric="wall", **HANGS)
    farm.run(status=3)
    assert set(farm.lines("log")) == {"1", "10", "20"}
    cases = farm.compare(status=1)["cases"]
    stopped = row(cases, size=20, verdict="regressed", head_is_lower_bound=True)
    assert stopped["head"] >= 2
    assert row(cases, size=40)["verdict"] == row(cases, size=80)["verdict"] == "missing"
