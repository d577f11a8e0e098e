"""castcheck-slurm against a real one-node Slurm, which is started here and listens on loopback."""

import contextlib
import fcntl
import getpass
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import unittest.mock
from pathlib import Path

PROGRAM = Path(os.environ["CASTCHECK_PROGRAM"]).resolve()
SUBMIT = Path(__file__).resolve().parents[1] / "castcheck-slurm"
SMALL = "--from", "f16", "--to", "e5m2", "--level", "quick"
# With NoInAddrAny, the daemons bind to the address of the host's name.
HOST = socket.gethostname()
ADDRESS = socket.gethostbyname(HOST)
CONFIG = """
ClusterName=castcheck
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr={address} CPUs=2
PartitionName=main Nodes={host} Default=YES State=UP
"""

# Wrong on ties. Shard 0 stalls once it has journalled two units, and so is always caught running.
TARGET = """
import os, pathlib, sys, time
import castcheck
import numpy as np

journal = pathlib.Path(sys.argv[1], "shards/0/journal.jsonl")
stalls = os.getenv("SLURM_ARRAY_TASK_ID") == "0" and not os.getenv("SLURM_RESTART_COUNT")

@castcheck.target("f16", "e5m2", round=["rint", "round", "trunc"], takes="codes")
def top_byte(x):
    if stalls and len(journal.read_text().splitlines()) > 2:
        pathlib.Path("stalled").touch()
        time.sleep(600)
    return ((x.astype(np.uint32) + 0x80) >> 8).astype(np.uint8)

castcheck.serve()
"""


def wait_for(what, condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.2)


def output(*words):
    return subprocess.run(words, text=True, capture_output=True).stdout.strip()


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        for each in first, second:
            each.bind((ADDRESS, 0))
        return first.getsockname()[1], second.getsockname()[1]


def stop(daemon):
    daemon.terminate()
    try:
        daemon.wait(20)
    except subprocess.TimeoutExpired:
        daemon.kill()
        daemon.wait()


def cancel_jobs():
    subprocess.run(["scancel", "--partition=main"], check=True)
    wait_for("the jobs to end", lambda: not output("squeue", "--noheader"))


@contextlib.contextmanager
def one_node_slurm():
    if not ADDRESS.startswith("127."):
        raise RuntimeError(f"Slurm would listen on {ADDRESS}; map {HOST} to loopback in /etc/hosts")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        for name in "state", "spool":
            (folder / name).mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        ports = free_ports()
        (folder / "slurm.conf").write_text(CONFIG.format(
            host=HOST.split(".")[0], address=ADDRESS, ports=ports, user=getpass.getuser(),
            folder=folder))
        for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_"))]:
            del os.environ[name]
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        os.environ["PATH"] = f"{PROGRAM.parent}:{os.environ['PATH']}:/usr/sbin"
        log = stack.enter_context(open(folder / "daemons.log", "w"))

        def start(*words):
            stack.callback(stop, subprocess.Popen(words, cwd=folder, stdout=log, stderr=log))

        try:
            start("munged", "--foreground", f"--socket={folder}/munge.socket",
                  *(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")))
            wait_for("munged", (folder / "munge.socket").exists)
            start("slurmctld", "-D")
            start("slurmd", "-D")
            wait_for("the node", lambda: output("sinfo", "--noheader", "--format=%t") == "idle")
        except AssertionError:
            print((folder / "daemons.log").read_text(), file=sys.stderr)
            raise
        stack.callback(cancel_jobs)
        yield ports


class Slurm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.ports = cls.enterClassContext(one_node_slurm())

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "it's 100%a $(report)"

    def expect(self, status, *words):
        done = subprocess.run(words, cwd=self.folder, text=True, capture_output=True)
        logs = "".join(log.read_text() for log in self.out.glob("logs/*"))
        self.assertEqual(done.returncode, status, done.stdout + done.stderr + logs)
        return done.stdout + done.stderr

    def submit(self, status, options, *flags):
        return self.expect(status, SUBMIT, "--out", self.out, *options.split(), "--", *flags)

    def results(self, folder):
        report = json.loads((folder / "report.json").read_text())
        return {key: report[key] for key in ("verdict", "complete", "inputs", "findings", "cells")}

    def test_the_daemons_listen_on_loopback_only(self):
        tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
        rows = [line.split() for table in tables if table.exists()
                for line in table.read_text().splitlines()[1:]]
        listening = [row[1].split(":") for row in rows if row[3] == "0A"]
        loopback = socket.inet_aton(ADDRESS)[::-1].hex().upper()
        self.assertCountEqual([each for each in listening if int(each[1], 16) in self.ports],
                              [[loopback, f"{port:04X}"] for port in self.ports])

    def test_a_requeued_shard_resumes_and_the_merge_equals_one_run(self):
        (self.folder / "my cast.py").write_text(TARGET)
        command = shlex.join([sys.executable, "my cast.py", str(self.out)])
        flags = ["--exec", command, "--from", "f16", "--to", "e5m2", "--timeout", "600"]
        text = self.submit(0, "--shards 2 --comment passed-on", *flags)
        array, merge = re.findall(r"job (\d+)", text)
        self.assertIn("Comment=passed-on", output("scontrol", "show", "job", merge))
        wait_for("shard 0 to stall", (self.folder / "stalled").exists)
        self.expect(0, "scontrol", "requeue", f"{array}_0")
        wait_for("the merge", lambda: not output("squeue", "--noheader"))

        log = (self.out / "logs/shard-0.log").read_text()
        self.assertIn("resuming, with 2 of", log)
        lines = (self.out / "shards/0/journal.jsonl").read_text().splitlines()
        self.assertEqual(len(lines) - 1, json.loads(lines[0])["units"], "a unit was done twice")
        self.expect(1, PROGRAM, "run", *flags, "--out", "whole")
        self.assertEqual(self.results(self.out), self.results(self.folder / "whole"))

    def test_waiting_gives_the_verdict_and_never_an_earlier_one(self):
        self.assertIn("PASS", self.submit(0, "--shards=3%2 --wait", *SMALL))
        self.assertIn("no report", self.submit(2, "--shards=3 --wait", *SMALL, "--seed", "2"))
        self.assertIn("another plan", (self.out / "logs/shard-0.log").read_text())

    def earlier_pass(self):
        self.expect(0, PROGRAM, "run", *SMALL, "--out", self.out)
        return self.out / "report.json"

    def test_quiet_still_merges(self):
        for options in "--quiet --wait", "-QW":
            text = self.submit(0, f"--shards 2 {options}", *SMALL)
            self.assertIn("PASS", text)
            self.assertNotIn("job ", text)

    def test_sbatch_wait_in_the_environment_gives_the_verdict(self):
        (self.folder / "cast.py").write_text(TARGET.replace("if stalls and", "if False and"))
        command = shlex.join([sys.executable, "cast.py", str(self.out)])
        with unittest.mock.patch.dict(os.environ, SBATCH_WAIT="1", SBATCH_ARRAY_INX="0-3"):
            text = self.submit(1, "--shards 2", "--exec", command, *SMALL)
        self.assertEqual(text.count("FAIL: "), 1, text)
        self.assertEqual(self.results(self.out)["verdict"], "fail")

    def test_a_closed_output_still_merges(self):
        self.expect(0, "sh", "-c", '"$@" >&- 2>&-', "sh", SUBMIT, "--out", self.out, "--shards=1",
                    "--wait", "--", *SMALL)
        self.assertEqual(self.results(self.out)["verdict"], "pass")

    def test_test_only_submits_and_moves_nothing(self):
        self.earlier_pass()
        before = sorted(self.out.iterdir())
        for option in "--test-only", "--test":
            self.assertIn("to start at", self.submit(0, f"--shards 2 {option}", *SMALL))
        self.assertIn("partition", self.submit(2, "--shards 2 --test-only -p none"))
        self.assertEqual(sorted(self.out.iterdir()), before)
        self.assertEqual(output("squeue", "--noheader"), "")

    def test_a_refusal_leaves_no_earlier_pass(self):
        for options in "--shards 0", "--shards 2 --arr=1", "--shards 2 --partition none":
            report = self.earlier_pass()
            self.expect(2, SUBMIT, *options.split(), "--out", self.out, "--")
            self.assertFalse(report.exists(), options)

    def test_a_folder_in_use_is_left_alone(self):
        report = self.earlier_pass()
        (self.out / "shards/1").mkdir(parents=True)
        with open(self.out / "shards/1/.castcheck-lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertIn("another run", self.submit(2, "--shards 2", *SMALL))
        self.assertTrue(report.exists())
        self.assertEqual(output("squeue", "--noheader"), "")

    def test_bad_usage_submits_nothing(self):
        for options, flags, cause in (("--shards 0", [], "--shards"), ("", [], "--shards"),
                                      ("--shards 2 --array=1-2", [], "--array"),
                                      ("--shards 2", ["--out", "x"], "--out"),
                                      ("--shards 2 --partition none", [], "partition")):
            self.assertIn(cause, self.submit(2, options, *flags))
        self.assertEqual(output("squeue", "--noheader"), "")


if __name__ == "__main__":
    unittest.main()
