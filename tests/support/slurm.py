"""A real Slurm of one node, with its own munge, in a temporary folder and on loopback."""

import contextlib
import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PATH = f"{os.environ['PATH']}:/usr/sbin"
PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch", "scancel", "sinfo", "squeue"]

# The node claims four CPUs and two GPUs whatever the machine has. Slurm only counts them.
CONFIG = """
ClusterName=weft
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
PlugStackConfig={folder}/no-plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=1
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=64000 Gres=gpu:2
PartitionName=shared Nodes={host} Default=YES
"""


def obstacle():
    """Why the cluster cannot start here, or None."""
    if not all(shutil.which(program, path=PATH) for program in PROGRAMS):
        return "install slurmctld, slurmd, slurm-client and munge"
    # Slurm listens on every address, or on that of the host's name.
    with contextlib.suppress(OSError):
        if ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback:
            return None
    return "the host's name must resolve to a loopback address"


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


def two_free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.ports = two_free_ports()
        self.env = self.redirect({**os.environ, "PATH": PATH})

    def redirect(self, env):
        """An environment in which Slurm's clients know no other cluster."""
        foreign = ("SLURM", "SBATCH", "SCANCEL", "SQUEUE", "SINFO")
        kept = {name: value for name, value in env.items() if not name.startswith(foreign)}
        return {**kept, "SLURM_CONF": str(self.folder / "slurm.conf")}

    def ask(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout

    def queue(self):
        return self.ask("squeue", "--noheader", "--array", "--format=%i").split()

    def configure(self):
        settings = CONFIG.format(
            host=socket.gethostname().split(".")[0],
            controller_port=self.ports[0],
            node_port=self.ports[1],
            user=getpass.getuser(),
            folder=self.folder,
        )
        (self.folder / "slurm.conf").write_text(settings)
        (self.folder / "gres.conf").write_text("Name=gpu File=/dev/null,/dev/zero\n")
        (self.folder / "munge.key").touch(0o600)
        (self.folder / "munge.key").write_bytes(os.urandom(128))
        (self.folder / "state").mkdir()
        (self.folder / "spool").mkdir()

    @contextlib.contextmanager
    def daemon(self, *command):
        with open(self.folder / f"{command[0]}.log", "w") as log:
            process = subprocess.Popen(
                command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            yield
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def wait_until_idle(self):
        try:
            wait_for(lambda: self.ask("sinfo", "-h", "--format=%T") == "idle\n", "the node")
        except AssertionError:
            print(*(log.read_text() for log in self.folder.glob("*.log")))
            raise

    def cancel_all(self):
        if jobs := self.queue():
            self.ask("scancel", *jobs)
            wait_for(lambda: not self.queue(), "the queue to empty")


@contextlib.contextmanager
def running_cluster():
    # Not under pytest's folder: a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="slurm") as name, contextlib.ExitStack() as stack:
        cluster = Cluster(Path(name))
        cluster.configure()
        files = [f"--{kind}-file={name}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munged = ["munged", "--foreground", "--force", f"--socket={name}/munge.socket", *files]
        stack.enter_context(cluster.daemon(*munged))
        wait_for((cluster.folder / "munge.socket").exists, "munged")
        stack.enter_context(cluster.daemon("slurmctld", "-D"))
        stack.enter_context(cluster.daemon("slurmd", "-D"))
        cluster.wait_until_idle()
        stack.callback(cluster.cancel_all)
        yield cluster
