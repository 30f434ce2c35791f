"""The files of a store: shared, damaged, or on a full disk."""

import shlex
import tomllib

import h5py
import pytest
from conftest import IRFARM, PATIENCE, SOLO, row, wait_until, workload


def on_small_disk(farm, size, script):
    """Runs `script` with a private tmpfs on the folder `disk`, and returns its lines of output."""
    (farm.root / "disk").mkdir()
    mount = f"mount -t tmpfs -o size={size} tmpfs disk"
    shell = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if farm.execute([*shell, mount]).returncode != 0:
        pytest.skip("private mounts are not permitted")
    run = f'run() {{ {shlex.quote(IRFARM)} run suite.toml "$@" >&2; echo $?; }}'
    result = farm.execute([*shell, f"{mount}; {run}; {script}"])
    print(result.stderr)
    return result.stdout.split()


def test_a_run_file_describes_itself(farm):
    farm.suite(workload())
    farm.run()
    with h5py.File(farm.run_files()[0]) as file:
        assert file.attrs["format_version"] >= 1
        stored = tomllib.loads(file["run/suite_text"].asstr()[0])
        written = tomllib.loads((farm.root / "suite.toml").read_text())
        masked = [{"name": name, "env": {"WHO": "***"}} for name in "ab"]
        assert stored == written | {"subjects": masked}
        assert file["samples/cpu"].attrs["unit"] in ("s", b"s")
        assert file["samples/cpu"].compression
    machine = farm.table("machines")[0]
    assert all(each["machine_key"] == machine["key"] for each in farm.table("samples"))
    assert row(farm.table("binaries"), subject=1, role="named")["hash"]


def test_two_jobs_share_a_store_and_neither_resumes_the_other(farm):
    script = "touch here.$JOB; until [ -e here.1 -a -e here.2 ]; do sleep 0.01; done"
    farm.suite(workload(script, **SOLO))
    farm.env["JOB"] = "1"
    first = farm.start()
    wait_until((farm.root / "here.1").exists)
    farm.env["JOB"] = "2"
    farm.use_own_cores()
    farm.run("--resume")
    assert first.wait(PATIENCE) == 0
    assert [len(farm.table("samples", path)) for path in farm.run_files()] == [4, 4]


def truncate(path):
    path.write_bytes(path.read_bytes()[:5000])


def corrupt_a_column(path):
    with h5py.File(path) as file:
        chunk = file["samples/cpu"].id.get_chunk_info(0)
    data = bytearray(path.read_bytes())
    data[chunk.byte_offset + chunk.size // 2] ^= 0xFF
    path.write_bytes(data)


def make_newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs.modify("format_version", 999)


def point_at_nothing(path):
    with h5py.File(path, "r+") as file:
        file["samples/case"][0] = 999


@pytest.mark.parametrize("spoil", [truncate, corrupt_a_column, make_newer, point_at_nothing])
def test_a_bad_file_is_named_and_the_rest_are_read(farm, spoil):
    farm.suite(workload())
    farm.run()
    farm.run()
    good, bad = farm.run_files()
    spoil(bad)
    result = farm.execute([IRFARM, "compare", "a", "b"])
    assert bad.name in result.stderr
    assert "HDF5-DIAG" not in result.stderr
    assert good.stem in result.stdout
    assert good.stem in farm.cli("list").stdout


def test_a_full_store_keeps_earlier_runs_and_resumes(farm):
    fill = "[ ! -e fill ] || [ $shard != 3 ] || cat /dev/zero > disk/ballast"
    farm.suite(workload(f"{fill}; true", sizes=[200], shards=20, **SOLO))
    script = (
        "run --store disk/s; cp disk/s/*.h5 first; touch fill; run --store disk/s; "
        "rm fill disk/ballast; run --store disk/s --resume; cp -r disk/s results"
    )
    assert on_small_disk(farm, "1m", script) == ["0", "3", "0"]
    first, second = sorted(set(farm.store.iterdir()) - {farm.store / "summaries"})
    assert first.read_bytes() == (farm.root / "first").read_bytes()
    assert [each["status"] for each in farm.table("samples", second)] == ["ok"] * 80


def test_full_scratch_stops_the_run_and_blames_no_subject(farm):
    fill = "[ ! -e fill ] || [ $shard != 3 ] || cat /dev/zero > disk/ballast"
    farm.suite(workload(f'{fill}; cp "$input" "$output"', sizes=[60], shards=6))
    script = "export TMPDIR=$PWD/disk; touch fill; run; rm fill disk/ballast; run --resume"
    assert on_small_disk(farm, "8m", script) == ["3", "0"]
    assert len(farm.run_files()) == 1
    assert [each["status"] for each in farm.table("samples")] == ["ok"] * 48


@pytest.mark.parametrize(
    "flood",
    ['exec yes > "$output"', 'yes | split -b 10M - "$output"'],
    ids=["one-file", "many-files"],
)
def test_subjects_that_fill_scratch_fail_only_their_own_case(farm, flood):
    farm.suite(workload(flood, "bad"), workload(name="good"), pairing="duet")
    assert on_small_disk(farm, "300m", "export TMPDIR=$PWD/disk; run") == ["3"]
    cases = farm.compare(status=3)["cases"]
    assert row(cases, workload="bad")["verdict"] == "failed"
    assert row(cases, workload="good", metric="cpu")["samples"] == 2
