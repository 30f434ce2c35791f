"""Ranks and their GPUs, on the fake driver that the runtime's tests use."""

import subprocess

import pytest
from conftest import BIN, MPIRUN, costs, report, row, workload

FAKE_DRIVER = BIN.parent / "fake-cuda"
REDUCTIONS = {"name": "r", "generator": "reductions", "sizes": [2], "params": {"extent": 40}}
ONCE = {"min_samples": 1, "max_samples": 1}

bundled = pytest.mark.skipif(
    not (BIN / "irfarm-compile").exists(), reason="this is a build of the harness alone"
)


@pytest.fixture
def no_gpus(farm):
    farm.env["CUDA_VISIBLE_DEVICES"] = ""


@pytest.fixture
def four_gpus(farm):
    farm.env |= {"LD_LIBRARY_PATH": str(FAKE_DRIVER), "IRFARM_FAKE_GPUS": "4"}
    farm.env.pop("CUDA_VISIBLE_DEVICES", None)


def exclusive():
    """A workload that fails if another sample holds a GPU of its name, and logs that name."""
    lock = '"lock-$CUDA_VISIBLE_DEVICES"'
    script = f"mkdir {lock} && echo $CUDA_VISIBLE_DEVICES >> used && sleep 0.05 && rmdir {lock}"
    return workload(script, gpus=1, sizes=[8], shards=4)


def test_ranks_share_out_the_visible_gpus_even_without_a_driver(farm):
    farm.env["CUDA_VISIBLE_DEVICES"] = "91, 93,-1,95"
    farm.suite(exclusive())
    farm.run("-n", 3)
    assert {"91"} <= set(farm.lines("used")) <= {"91", "93"}


@bundled
@pytest.mark.usefixtures("four_gpus")
def test_two_samples_never_share_a_gpu(farm):
    farm.env["CUDA_VISIBLE_DEVICES"] = "2"
    farm.suite(exclusive())
    farm.run("-n", 2)
    assert set(farm.lines("used")) == {"2"}
    machine = row(farm.table("machines"))
    assert machine["gpu"]
    assert "CUDA 13" in machine["gpu_driver"]


@bundled
@pytest.mark.usefixtures("four_gpus")
def test_each_rank_keeps_to_the_gpu_that_it_is_bound_to(farm):
    farm.suite(exclusive())
    bind = 'CUDA_VISIBLE_DEVICES=$((OMPI_COMM_WORLD_RANK + 2)) exec "$@"'
    farm.run(under=[*MPIRUN, "-n", "2", "sh", "-c", bind, "sh"])
    assert set(farm.lines("used")) == {"2", "3"}
    by_rank = {(each["rank"], each["gpus"]) for each in farm.table("samples")}
    assert len(by_rank) == len({uuid for _, uuid in by_rank}) == 2


@pytest.mark.parametrize("order", [None, "PCI_BUS_ID"])
def test_a_subject_cannot_renumber_the_gpus(farm, order):
    farm.env["CUDA_VISIBLE_DEVICES"] = "91"
    farm.env.pop("CUDA_DEVICE_ORDER", None)
    if order:
        farm.env["CUDA_DEVICE_ORDER"] = order
    own = {"CUDA_VISIBLE_DEVICES": "92", "CUDA_DEVICE_ORDER": "its own"}
    script = "echo $CUDA_VISIBLE_DEVICES $CUDA_DEVICE_ORDER >> used"
    farm.suite(workload(script, gpus=1), subjects={"a": {"env": own}})
    farm.run()
    assert set((farm.root / "used").read_text().splitlines()) == {f"91 {order or 'FASTEST_FIRST'}"}


def test_device_time_is_summed_over_phases_and_judged(farm):
    farm.env["CUDA_VISIBLE_DEVICES"] = "91"
    phases = [{"name": "a", "device_s": "=$COST"}, {"name": "b", "device_s": 0.001}]
    timed = workload(report({"phases": phases}), phases="irfarm", gpus=1, metric="device")
    farm.suite(timed, subjects=costs(a=0.001, b=0.099))
    farm.run()
    total = row(farm.compare(status=1)["cases"], phase="total", metric="device")
    assert total["verdict"] == "regressed"
    assert (total["base"], total["head"]) == pytest.approx((0.002, 0.1))


def test_a_command_that_reports_no_device_time_fails(farm):
    farm.env["CUDA_VISIBLE_DEVICES"] = "91"
    script = report({"phases": [{"name": "a", "cpu_s": 1}]})
    farm.suite(workload(script, phases="irfarm", gpus=1, metric="device"))
    assert "no phase with device_s" in farm.run(status=3).stdout


@bundled
@pytest.mark.usefixtures("no_gpus")
def test_cuda_without_a_gpu_is_refused_before_anything_runs(farm):
    farm.suite(REDUCTIONS | {"target": "cuda"})
    assert "no rank has a GPU" in farm.run(status=2).stderr
    assert not farm.store.exists()


@bundled
@pytest.mark.usefixtures("no_gpus")
def test_auto_without_a_gpu_compiles_to_ptx_and_runs_on_the_host(farm):
    farm.suite(REDUCTIONS | ONCE, metric="device")
    assert "running on the host" in farm.run(status=3).stderr
    result = farm.compare(status=3)
    assert row(result["cases"], phase="codegen.ptx_bytes")["head"] > 0
    assert row(result["cases"], phase="run-total", metric="cpu")["samples"] == 1
    assert row(result["cases"], metric="device")["verdict"] == "missing"
    assert any("not on a GPU" in note for note in result["notes"])


@bundled
def test_simt_times_are_not_presented_as_a_gpus(farm):
    farm.suite(REDUCTIONS | ONCE | {"target": "simt"})
    assert "not a GPU's" in " ".join(farm.run().stdout.split())
    assert "device" not in {each["metric"] for each in farm.table("series")}
    farm.suite(REDUCTIONS | {"target": "simt", "metric": "device"})
    assert "is a GPU's time" in farm.run(status=2).stderr


@bundled
@pytest.mark.usefixtures("four_gpus")
@pytest.mark.parametrize("target", ["auto", "cuda"])
def test_kernels_run_on_a_gpu_and_compiling_takes_none(farm, target):
    farm.cli("generate", "reductions", "--size", 2, "--param", "extent=40", "-o", "twin.mlir")
    command = [BIN / "irfarm-compile", "twin.mlir", "-o", "twin.irm", "--target", "simt"]
    subprocess.run(command, cwd=farm.root, check=True)
    farm.env["IRFARM_FAKE_CUDA_TWIN"] = str(farm.root / "twin.irm")
    farm.suite(REDUCTIONS | ONCE | {"target": target}, pairing="auto")
    farm.run()
    for each in farm.table("samples"):
        on_gpu = each["step"] == "run"
        assert (bool(each["gpus"]), each["device"] > 0) == (on_gpu, on_gpu)
        assert not on_gpu or each["mode"] == "interleaved"
    assert row(farm.compare()["cases"], phase="run-total", metric="device")["head"] > 0


@bundled
@pytest.mark.usefixtures("four_gpus")
def test_the_cause_of_more_device_time_is_a_kernel(farm):
    farm.cli("generate", "reductions", "--size", 2, "--param", "extent=40", "-o", "twin.mlir")
    command = [BIN / "irfarm-compile", "twin.mlir", "-o", "twin.irm", "--target", "simt"]
    subprocess.run(command, cwd=farm.root, check=True)
    farm.env["IRFARM_FAKE_CUDA_TWIN"] = str(farm.root / "twin.irm")
    subjects = {"a": {}, "b": {"env": {"IRFARM_FAKE_CUDA_SPILLS": "64"}}}
    farm.suite(REDUCTIONS, subjects=subjects, metric="device", pairing="auto", max_samples=12)
    assert "0 → 64 B of spills" in " ".join(farm.run().stdout.split())
    cause = farm.compare(status=1)["findings"][0]["causes"][0]
    assert cause["function"].encode() in (farm.root / "twin.irm").read_bytes()
    assert cause["head"] > 2 * cause["base"]
    assert cause["head_kernel"] == {"registers": 32, "local_bytes": 64}


@bundled
@pytest.mark.usefixtures("four_gpus")
def test_auto_compiles_for_the_gpu_and_passes_over_one_that_is_too_old(farm):
    logged = f'#!/bin/sh\necho "$@" >> {farm.root}/calls\nexec {BIN}/irfarm-compile "$@"\n'
    farm.write("own/bin/irfarm-compile", logged, executable=True)
    (farm.root / "own/bin/irfarm-run").symlink_to(BIN / "irfarm-run")
    subjects = {"a": {"prefix": "own"}}
    farm.env["IRFARM_FAKE_GPU_CAPABILITY"] = "87"
    farm.suite(REDUCTIONS | ONCE | {"stop_after": "codegen"}, exclusive(), subjects=subjects)
    farm.run()
    assert "--gpu-arch sm_86" in farm.lines("calls")[-1]
    farm.env["IRFARM_FAKE_GPU_CAPABILITY"] = "61"
    farm.suite(REDUCTIONS | ONCE, subjects=subjects)
    assert "running on the host: a GPU is sm_61" in " ".join(farm.run().stderr.split())


@pytest.mark.usefixtures("four_gpus")
def test_a_rank_has_its_own_cache_of_compiled_kernels(farm):
    farm.suite(workload("echo $CUDA_CACHE_PATH >> caches", gpus=1))
    farm.run()
    (cache,) = set(farm.lines("caches"))
    assert cache.startswith(str(farm.scratch))
