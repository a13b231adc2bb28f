"""A real server that takes ssh, and OpenSSH's client on loopback."""

import os
import re
import subprocess
from contextlib import suppress

import psutil

from tailchase_shared.protocol.ssh import SESSION_HOST_MODULE
from tests.terminal import PATIENCE, Terminal, script


class SshServer:
    """It keeps its data, its log and its players' keys in `folder`."""

    def __init__(self, folder, *flags, command=None):
        self.folder = folder
        flags = "--port=0", "--ssh-port=0", f"--data-dir={folder}", "--drain-seconds=0", *flags
        with (folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*(command or [script("tailchase-server")]), *flags],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        printed = "".join(self.process.stdout.readline() for _ in range(4))
        ports = re.search(r"--server \S+:(\d+).*ssh -p (\d+) NAME@", printed, re.S)
        assert ports, self.log
        self.port, self.ssh_port = map(int, ports.groups())

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def key(self, name):
        path = self.folder / name
        if not path.exists():
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
        return path

    def command(self, user, *options, key=None):
        """It reads none of this user's own settings, keys or agents."""
        settings = {
            "IdentityFile": key or "none",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "UserKnownHostsFile": self.folder / "known_hosts",
            "HostKeyAlias": "tailchase",
            "StrictHostKeyChecking": "accept-new",
        }
        fixed = [f"-o{name}={value}" for name, value in settings.items()]
        where = "-p", str(self.ssh_port), f"{user}@127.0.0.1"
        return ["ssh", "-F", os.devnull, *fixed, *options, *where]

    def login(self, user, *options, key=None, **terminal):
        return Terminal(command=self.command(user, *options, key=key), **terminal)

    def processes(self, module):
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [child] if module in child.cmdline() else []
        return found

    def sessions(self):
        """Each is a fork of the session host, which comes first."""
        return self.processes(SESSION_HOST_MODULE)[1:]
