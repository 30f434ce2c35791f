"""On default settings, the method gives way when a duet's assumptions are false."""

import json
import os

import pytest
from conftest import FORBID, costs, counting, needs, row, shell, two_cores, workload

# Two threads that spin for 0.1 s of the wall's clock each, at once or in turn.
THREADS = """
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}
static void* spin(void* unused) {
  for (double end = now() + 0.2; now() < end;) {}
  return unused;
}
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, spin, 0);
  if (*getenv("WHO") == 'a') spin(0);
  pthread_join(other, 0);
  if (*getenv("WHO") != 'a') spin(0);
}
"""


def modes(farm):
    return {each["mode"] for each in farm.table("samples") if not each["retried"]}


def test_sides_that_share_nothing_are_a_duet(farm):
    farm.suite(workload('echo $WHO >> log; echo x > $WHO.o; echo x > "$output"; rm $(mktemp)'))
    farm.run()
    assert modes(farm) == {"duet", "interleaved"}
    assert "Each side had 1 core." in farm.compare()["notes"]


@pytest.mark.parametrize(
    "script",
    [
        "echo x > state",
        "mkdir state && rmdir state",
        "flock state true",
        "echo x > $WHO && mv $WHO state",
        "if [ $WHO = a ]; then echo x > state; else cat state || true; fi",
        "echo x > here.$WHO/state",
    ],
)
def test_sides_that_share_a_file_never_run_at_once(farm, script):
    for name in "ab":
        (farm.root / f"here.{name}").symlink_to(".")
    farm.suite(workload(script))
    farm.run()
    assert modes(farm) == {"interleaved"}
    assert "because they share files, such as state" in " ".join(farm.compare()["notes"])


def test_no_sample_finds_its_work_done_by_the_other_side(farm):
    # Like make, b builds only what is not there. It cleans up afterwards, and a beforehand.
    build = "work=0; [ -e built ] || { work=100; touch built; }"
    script = f"[ $WHO = b ] || rm -f built; {build}; [ $WHO = a ] || rm built"
    farm.suite(counting("$work", before=script), min_samples=4, max_samples=4)
    farm.run()
    assert {each["value"] for each in farm.table("readings")} == {100}


def test_sides_that_fail_only_together_are_measured_apart(farm):
    # A socket is no file, so only the failure shows that they share it.
    source = """
    #include <stdlib.h>
    #include <string.h>
    #include <sys/socket.h>
    #include <sys/un.h>
    #include <unistd.h>
    int main(void) {
      struct sockaddr_un name = {AF_UNIX};
      strncpy(name.sun_path + 1, getenv("IRFARM_TEST_MARK"), sizeof name.sun_path - 2);
      return bind(socket(AF_UNIX, SOCK_STREAM, 0), (void*)&name, sizeof name) || usleep(200000);
    }"""
    farm.compile("server", source)
    farm.suite(workload(command=["./server"]))
    farm.run()
    result = farm.compare()
    assert modes(farm) == {"interleaved"}
    assert "one failed while both ran at once" in " ".join(result["notes"])


@needs("mpirun")
def test_ranks_never_work_in_a_shared_folder_at_once(farm):
    script = "mkdir held || echo clash >> log; sleep 0.05; rmdir held"
    farm.suite(workload(script, sizes=[10, 20], shards=2))
    farm.run("-n", 2)
    assert farm.lines("log") == []


@needs("mpirun")
def test_two_jobs_never_share_a_core(farm):
    core = min(os.sched_getaffinity(0))
    script = "mkdir held || echo clash >> log; sleep 0.05; rmdir held"
    farm.suite(workload(script), min_samples=6, max_samples=6)
    jobs = [farm.start(under=["taskset", "-c", str(core)]) for _ in range(2)]
    assert [job.wait() for job in jobs] == [0, 0]
    assert farm.lines("log") == []


def test_each_sample_is_prepared_in_a_fresh_folder_of_its_own(farm):
    prepare = shell('[ -z "$(ls "$workdir")" ] && echo $WHO > "$workdir/who"')
    farm.suite(workload('grep -x $WHO "$workdir/who" && touch "$workdir/built"', prepare=prepare))
    farm.run()
    assert "duet" in modes(farm)


def test_a_kept_folder_lasts_from_sample_to_sample(farm):
    script = '[ -e "$workdir/$WHO" ] || echo $WHO >> clean; touch "$workdir/$WHO"'
    farm.suite(workload(script, keep_workdir=True))
    farm.run()
    assert sorted(farm.lines("clean")) == ["a", "b"]


def test_a_failed_preparation_is_named(farm):
    farm.suite(counting(prepare=shell("exit 7")), subjects=costs(a=1, b=1))
    assert "`prepare` exited with status 7" in " ".join(farm.run(status=3).stdout.split())


@two_cores
def test_losing_parallelism_is_a_regression(farm):
    farm.compile("threads", THREADS, "-pthread")
    farm.suite(workload(command=["./threads"]), threshold="30%", min_samples=6, max_samples=28)
    farm.run()
    wall = row(farm.compare(status=1)["cases"], phase="total", metric="wall")
    assert (wall["verdict"], wall["pairing"]) == ("regressed", "multicore")
    assert wall["cores"] > 1


def test_cores_that_are_set_are_kept_to(farm):
    farm.compile("threads", THREADS, "-pthread")
    farm.suite(workload(command=["./threads"], cores=1))
    farm.run()
    assert all("," not in each["cores"] for each in farm.table("samples"))


def test_ab_goes_through_the_same_table(farm):
    quick = ["--max-samples", 2, "--threshold", "900%", "--format", "json"]
    result = json.loads(farm.cli("ab", "echo a > out", "echo b > out", *quick).stdout)
    assert row(result["cases"], metric="cpu")["pairing"] == "interleaved"
    refused = farm.cli("ab", "true", "true", "--metric", "wall", "--pairing", "duet", status=2)
    assert "wall time includes the other's" in refused.stderr


@pytest.mark.parametrize(("pairing", "mode"), [("auto", "interleaved"), ("duet", "duet")])
def test_sides_that_cannot_be_watched_are_a_duet_only_if_asked(farm, pairing, mode):
    farm.compile("forbid", FORBID, "-DCALL=SYS_seccomp")
    farm.suite(workload(), pairing=pairing)
    text = " ".join(farm.run(under=["./forbid"]).stdout.split())
    assert modes(farm) == {mode}
    assert ("does not show whether they share files" in text) == (pairing == "auto")


def test_a_run_takes_the_noise_of_earlier_ones_along(farm):
    farm.suite(workload(), min_samples=4, max_samples=4)
    for freedom in (0, 3, 6):
        farm.run()
        newest = max(farm.run_files(), key=lambda path: path.stat().st_mtime_ns)
        assert farm.table("cases", newest)[0]["usual_freedom"] == freedom
