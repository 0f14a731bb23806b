"""Real servers on loopback, and a relay that makes them fail."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

HOST = "127.0.0.1"
PASSWORD = "Tr0ub4dor-horse"


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def postgresql_programs():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(path).parent for path in found if path), None)


@contextmanager
def postgresql_server():
    """The port of a new server, whose user `analyst` has `PASSWORD`."""
    programs, port = postgresql_programs(), free_port()
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=analyst", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync")
        options = f"-h {HOST} -p {port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "--options", options, "--log", "log", "--wait", "start")
        try:
            yield port
        finally:
            run("pg_ctl", "--mode", "immediate", "stop")


def postgresql_url(port, password=PASSWORD):
    return f"postgresql://analyst:{password}@{HOST}:{port}/postgres"


@pytest.fixture(scope="session")
def postgresql_port():
    if not postgresql_programs() and not os.environ.get("CI"):
        pytest.skip("PostgreSQL is not installed")
    with postgresql_server() as port:
        yield port


@pytest.fixture(scope="session")
def s3_port():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "--host", HOST, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection((HOST, port)):
                    break
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


class Relay:
    """Passes on `most` bytes of a server's answers, and then drops its connections or goes silent."""

    def __init__(self, port, most, drops):
        self.target, self.most, self.drops, self.passed = port, most, drops, 0
        self.sockets = [socket.create_server((HOST, 0))]
        self.port = self.sockets[0].getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server = self.sockets[0].accept()[0], socket.create_connection((HOST, self.target))
                self.sockets += [client, server]
                threading.Thread(target=self._pump, args=(client, server, False), daemon=True).start()
                threading.Thread(target=self._pump, args=(server, client, True), daemon=True).start()

    def _pump(self, source, sink, is_answer):
        with suppress(OSError):
            while data := source.recv(2**16):
                self.passed += len(data) * is_answer
                if is_answer and self.passed > self.most:
                    if not self.drops:
                        return
                    break
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def close(self):
        for each in self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


@pytest.fixture
def relay():
    relays = []

    def relay(port, most=float("inf"), drops=False):
        relays.append(Relay(port, most, drops))
        return relays[-1]

    yield relay
    for each in relays:
        each.close()
