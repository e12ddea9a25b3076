"""A real Dask scheduler and two worker processes on loopback, started as the manual says."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil

# Workers run this first: any file under a folder named "private" is then out of their reach.
BLIND = """
import sys
def refuse(event, arguments):
    if event in ("open", "os.scandir", "os.listdir") and "private-files" in str(arguments[0]):
        raise FileNotFoundError(arguments[0])
sys.addaudithook(refuse)
"""


def until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


@contextmanager
def cluster(folder, workers=2, protocol="tcp", environment=None):
    file, started = folder / "scheduler.json", []
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | (environment or {})
    (folder / "blind.py").write_text(BLIND)

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--protocol", protocol, "--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL))
        return psutil.Process(started[-1].pid)

    def add_worker():
        return start("worker", address, "--nthreads", "1", "--no-nanny", "--preload", "blind.py")

    try:
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(file))
        until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        processes = [add_worker() for _ in range(workers)]
        yield SimpleNamespace(
            address=address, scheduler=scheduler, workers=processes, add_worker=add_worker
        )
    finally:
        for process in started:
            process.kill()
            process.wait()


@contextmanager
def meter(address):
    """Another address for the same scheduler, which counts the bytes sent to it."""
    server, port = socket.create_server(("127.0.0.1", 0)), int(address.rpartition(":")[2])
    traffic = SimpleNamespace(address=f"tcp://127.0.0.1:{server.getsockname()[1]}", sent=0)

    def relay(source, sink, counted):
        with suppress(OSError), source:
            while block := source.recv(2**20):
                traffic.sent += len(block) if counted else 0
                sink.sendall(block)
            sink.shutdown(socket.SHUT_WR)

    def serve():
        with suppress(OSError):
            while near := server.accept()[0]:
                far = socket.create_connection(("127.0.0.1", port))
                for ends in ((near, far, True), (far, near, False)):
                    threading.Thread(target=relay, args=ends, daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    with server:
        yield traffic
