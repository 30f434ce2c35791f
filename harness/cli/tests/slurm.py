"""A real Slurm of two nodes, which uses no system daemon, file or port."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from hosts import HEAD, PATH, Hosts

NODES = ["node1", "node2"]
PATIENCE = int(os.environ.get("IRFARM_TEST_PATIENCE", "120"))

CONFIGURATION = """
ClusterName=test
SlurmctldHost={head}
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={root}/munge.socket,cred_expire=5
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/spool-%n
TmpFS={root}/tmp-%n
SlurmdLogFile={root}/steps-%n.log
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
MailProg=/bin/true
NodeName={nodes} CPUs=16 RealMemory=64000
PartitionName=test Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


class Slurm:
    """Put `login(folder)` before a command that should find it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.hosts = Hosts(root, NODES)
        self.daemons: list[subprocess.Popen[bytes]] = []

    def start(self) -> None:
        root = self.root
        text = CONFIGURATION.format(head=HEAD, root=root, nodes=",".join(NODES))
        (root / "slurm.conf").write_text(text)
        (root / "munge.key").write_bytes(os.urandom(128))
        (root / "munge.key").chmod(0o600)
        files = [f"--{name}-file={root}/munge.{name}" for name in ("key", "pid", "seed")]
        self.daemon(HEAD, "munged", "-F", "--force", f"--socket={root}/munge.socket", *files)
        self.wait_for((root / "munge.socket").exists)
        self.daemon(HEAD, "slurmctld", "-D")
        for node in NODES:
            (root / f"tmp-{node}").mkdir()
            self.daemon(node, "slurmd", "-D")
        self.wait_for(lambda: self.ask("sinfo", "-h", "-o", "%t", check=False) == "idle")

    def login(self, folder: Path | None = None, host: str = HEAD) -> list[str]:
        return [*self.hosts.on(host, folder), "env", f"SLURM_CONF={self.root}/slurm.conf"]

    def daemon(self, host: str, *command: str) -> None:
        with open(self.root / f"{command[0]}-{host}.log", "w") as log:
            self.daemons.append(
                subprocess.Popen(
                    [*self.login(host=host), *command],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            )

    def wait_for(self, condition: Callable[[], object]) -> None:
        limit = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > limit or any(each.poll() is not None for each in self.daemons):
                logs = (f"{log}:\n{log.read_text()[-1500:]}" for log in self.root.glob("*.log"))
                pytest.fail("gave up waiting\n" + "\n".join(logs))
            time.sleep(0.1)

    def ask(self, *command: str, check: bool = True) -> str:
        """The output of sinfo, scontrol, scancel and the like."""
        result = subprocess.run(
            [*self.login(), *command], capture_output=True, text=True, check=False, timeout=PATIENCE
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def job(self, job: str) -> dict[str, str]:
        """Its JobState, ExitCode, Restarts and so on."""
        words = self.ask("scontrol", "show", "job", job).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def finish(self, job: str) -> dict[str, str]:
        """Waits for its end, through any requeues."""
        active = {"PENDING", "RUNNING", "COMPLETING", "REQUEUED"}
        self.wait_for(lambda: self.job(job)["JobState"] not in active)
        return self.job(job)

    def close(self) -> None:
        self.hosts.close()
        for daemon in self.daemons:
            daemon.wait()


@pytest.fixture(scope="session")
def slurm() -> Iterator[Slurm]:
    for program in ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare", "nsenter"):
        if not shutil.which(program, path=PATH):
            pytest.skip(f"{program} is not installed")
    if os.geteuid() != 0:
        pytest.skip("slurmd must be root to start a job")
    # pytest's own folders have paths too long for a socket.
    with tempfile.TemporaryDirectory(prefix="slurm") as root:
        cluster = Slurm(Path(root))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.close()
