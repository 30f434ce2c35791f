"""The batch scripts of `submit --dry-run`, run by bash alone."""

import json

import pytest
from conftest import needs, workload

SUBMIT = ["submit", "suite.toml", "--cluster", "cluster.toml"]


def script_for(farm, profile, *arguments):
    farm.write("cluster.toml", profile)
    return farm.write("job.sh", farm.cli(*SUBMIT, "--dry-run", *arguments).stdout)


def test_the_profile_becomes_directives(farm):
    farm.suite(workload())
    profile = """
        partition = "gpu"
        account = "proj"
        nodes = 3
        ranks_per_node = 4
        gpus_per_node = 2
        memory = "64GiB"
        time = "90m"
        modules = ["gcc/13"]
    """
    lines = script_for(farm, profile).read_text().splitlines()
    wanted = "partition=gpu account=proj nodes=3 ntasks-per-node=4 gpus-per-node=2 mem=64G"
    assert {f"#SBATCH --{each}" for each in [*wanted.split(), "time=01:30:00"]} <= set(lines)
    assert "  mpirun -n 12 \\" in lines
    assert not farm.store.exists()
    fewer = script_for(farm, profile, "-n", 5).read_text().splitlines()
    assert {"#SBATCH --nodes=2", "#SBATCH --ntasks=5", "  mpirun -n 5 \\"} <= set(fewer)


def test_options_reach_the_launcher_as_they_were_given(farm):
    name = "--$(touch ran) 'x\" \\"
    farm.suite(workload(), subjects={name: {}, "b": {}})
    farm.write("launch", '#!/bin/sh\nprintf "%s\\0" "$IRFARM_SCRATCH" "$@" > seen', executable=True)
    odd = "`touch ran`\n#PBS -q x"
    profile = f"launcher = {json.dumps(['./launch', odd])}\nscratch = '$HERE/$$(touch ran);*'"
    script = script_for(farm, profile, f"--subject={name}", "--subject", "b", "--only=*")
    farm.env["HERE"] = str(farm.root)
    assert farm.execute(["bash", script]).returncode == 3
    scratch, first, _, *words = (farm.root / "seen").read_text().split("\0")[:-1]
    assert (scratch, first) == (f"{farm.root}/$(touch ran);*", odd)
    options = ["--subject", name, "--subject", "b", "--only", "*"]
    assert words == ["run", str(farm.root / "suite.toml"), "--resume", *options]
    assert not (farm.root / "ran").exists()


@needs("mpirun")
def test_modules_are_loaded_before_the_run(farm):
    farm.suite(workload('echo "$LOADED" >> log'))
    farm.env["BASH_FUNC_module%%"] = '() { export LOADED="$LOADED$1:$2 "; }'
    script = script_for(farm, 'modules = ["a/1", "b"]\nranks_per_node = 2')
    assert farm.execute(["bash", script]).returncode == 0
    assert set(farm.lines("log")) == {"load:a/1 load:b "}


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        ('modules = ["absent"]', "cannot load the module absent"),
        ('scratch = "$ABSENT/x"', "ABSENT, which is not set"),
        ('launcher = ["absent"]', "'absent' is not on PATH"),
    ],
)
def test_a_job_that_cannot_start_says_why(farm, profile, cause):
    farm.suite(workload())
    farm.env["BASH_FUNC_module%%"] = "() { false; }"
    result = farm.execute(["bash", script_for(farm, profile)])
    assert result.returncode == 2
    assert cause in result.stderr


def test_mistakes_are_found_before_the_queue(farm):
    farm.write("cluster.toml", "")
    farm.suite(workload(shrads=2))
    assert "shrads" in farm.cli(*SUBMIT, status=2).stderr
    farm.suite(workload())
    assert "'c'" in farm.cli(*SUBMIT, "--subject", "c", status=2).stderr
    assert "--deadline" in farm.cli(*SUBMIT, "--deadline", "soon", status=2).stderr
    farm.env["PATH"] = str(farm.root)
    assert "sbatch is not on PATH" in farm.cli(*SUBMIT, status=2).stderr
