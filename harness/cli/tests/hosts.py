"""Hosts on a private network, each with its own name. Nothing in them can reach this machine's."""

import contextlib
import itertools
import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

HEAD = "head"
NETWORK = "10.77.0"
PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


class Hosts:
    """HEAD and the `others`. They share files and process ids, and all die with `close`."""

    def __init__(self, root: Path, others: list[str]) -> None:
        self.root = root
        self.names = [HEAD, *others]
        table = "".join(f"{self.address(name)} {name}\n" for name in self.names)
        (root / "hosts").write_text("127.0.0.1 localhost\n" + table)
        folder = shlex.quote(str(root))
        script = f"""
            mount --bind {folder}/hosts /etc/hosts
            hostname {HEAD}
            ip link set dev lo up
            ip link add name lan type bridge
            ip address add {self.address(HEAD)}/24 dev lan
            ip link set dev lan up
            mount -t tmpfs none /run
        """
        for name in others:
            enter = f"nsenter --net=/run/{name}.net --uts=/run/{name}.uts"
            script += f"""
                touch /run/{name}.net /run/{name}.uts
                unshare --net=/run/{name}.net --uts=/run/{name}.uts hostname {name}
                ip link add name to-{name} type veth peer name eth0 netns /run/{name}.net
                ip link set dev to-{name} master lan up
                {enter} ip address add {self.address(name)}/24 dev eth0
                {enter} ip link set dev eth0 up
                {enter} ip link set dev lo up
            """
        # This shell is the namespace's first process. It reaps orphans, and ends with its input.
        script += "echo ready; cat > /dev/null"
        kinds = ["--user", "--map-root-user"] if os.geteuid() != 0 else []
        kinds += ["--net", "--uts", "--mount", "--pid", "--mount-proc"]
        self.keeper = subprocess.Popen(
            ["unshare", *kinds, "--kill-child", "bash", "-ec", script + "; true"],
            env=os.environ | {"PATH": PATH},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert self.keeper.stdout
        if (answer := self.keeper.stdout.readline()) != "ready\n":
            self.close()
            pytest.skip(f"this machine allows no network namespaces: {answer.strip()}")

    def address(self, name: str) -> str:
        return f"{NETWORK}.{self.names.index(name) + 1}"

    def switch(self, name: str) -> list[str]:
        """Put before a command to move it from one of the hosts to `name`."""
        if name == HEAD:
            return []
        return ["nsenter", f"--net=/run/{name}.net", f"--uts=/run/{name}.uts"]

    def on(self, name: str = HEAD, folder: Path | None = None) -> list[str]:
        """Put before a command to run it on that host."""
        spaces = f"/proc/{self.keeper.pid}/ns"
        kinds = [f"--user={spaces}/user", "--preserve-credentials"] if os.geteuid() != 0 else []
        kinds += [f"--net={spaces}/net", f"--uts={spaces}/uts", f"--mount={spaces}/mnt"]
        kinds += [f"--pid={spaces}/pid_for_children"]
        inside = ["env", "-C", str(folder or self.root), f"PATH={PATH}"]
        return ["nsenter", *kinds, *inside, *self.switch(name)]

    def cut_off(self, name: str) -> None:
        """Its processes live on, and nobody is told."""
        subprocess.run([*self.on(), "ip", "link", "set", "dev", f"to-{name}", "down"], check=True)

    def part(self, name: str, other: str) -> None:
        """The two lose each other, and still reach the rest."""
        route = ["ip", "route", "add", "blackhole", self.address(other)]
        subprocess.run([*self.on(name), *route], check=True)

    def processes(self, name: str) -> dict[int, str]:
        """The names of the live ones, by their ids outside."""
        space = subprocess.check_output(
            [*self.on(name), "readlink", "/proc/self/ns/uts"], text=True
        ).strip()
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "ns/uts") == space:
                    found[int(process.name)] = (process / "comm").read_text().strip()
        return found

    def kill(self, name: str) -> None:
        """As in a power cut, none of its processes sees another die."""
        while processes := self.processes(name):
            for number, pid in itertools.product((signal.SIGSTOP, signal.SIGKILL), processes):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)

    def close(self) -> None:
        self.keeper.communicate()
