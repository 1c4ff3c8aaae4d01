import os
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import shadeloom
from shadeloom.project import processes

pytestmark = pytest.mark.slow


@pytest.fixture
def expected(project):
    project.write("shadeloom.toml", project.config.replace("1, 2, 4", str(list(range(24)))[1:-1]))
    shadeloom.build(out="alone", jobs=1, cache=False)
    return project.files("alone")


def test_processes_give_the_same_bytes_though_one_is_killed(project, expected, monkeypatch):
    children, start = [], processes._start_child
    monkeypatch.setattr(processes, "_start_child", lambda: children.append(start()) or children[-1])
    shadeloom.build(jobs=2, cache=False, progress=lambda done, _: done == 1 and children[0].kill())
    assert project.files() == expected
    assert all(child.poll() is not None for child in children)


def test_workers_that_keep_dying_are_an_error(project, monkeypatch):
    monkeypatch.setattr(processes, "_START_WORKER", "pass")
    with pytest.raises(shadeloom.CompileError, match="died 3 times"):
        shadeloom.build(jobs=2)


def test_little_work_starts_no_process(project, monkeypatch):
    monkeypatch.setattr(processes, "_START_WORKER", "pass")
    assert shadeloom.build().compiled == 6


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(project, expected, tmp_path):
    """The workers run in an empty folder, where the sources' paths lead nowhere."""
    import distributed

    (tmp_path / "empty").mkdir()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0, "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=0, processes=False, **options) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, cwd=tmp_path / "empty", stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            address = cluster.scheduler_address
            shadeloom.build(scheduler=address, cache=False, progress=lambda done, _: done == 1 and workers[0].kill())
            assert workers[0].wait() == -signal.SIGKILL
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert project.files() == expected


def test_watching_rebuilds_what_a_save_affects(project):
    command = [sys.executable, "-m", "shadeloom", "build", "--watch", "--no-cache"]
    lines = queue.Queue()

    def next_build():
        return "".join(iter(lambda: lines.get(timeout=120), "watching for changes; Ctrl-C stops\n"))

    def save(name, text, outcome):
        project.write("saving", text)
        os.replace("saving", name)
        while outcome not in (said := next_build()):
            assert " 0 compiled" in said or "undeclared" in said

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watch:
        threading.Thread(target=lambda: [lines.put(line) for line in watch.stdout], daemon=True).start()
        try:
            assert "6 variants, 6 compiled" in next_build()
            save("shaders/lit.frag", project.shader.replace("0.5", "0.7"), "6 variants, 3 compiled")
            save("include/common.glsl", "", "undeclared")
            save("shaders/common.glsl", "#define TINT 3.0", "6 variants, 6 compiled")
            save("shaders/new.frag", "#version 450\nvoid main() {}", "12 variants, 1 compiled")
            save("shadeloom.toml", "oot = 1", "did you mean 'out'?")
            save("shadeloom.toml", project.config.replace("2, 4", "2"), "8 variants, 0 compiled")
        finally:
            watch.terminate()
    assert len(project.manifest()["outputs"]) == 16
    assert not Path(project.cache).exists()
