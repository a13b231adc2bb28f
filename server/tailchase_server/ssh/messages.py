"""What a server and its ssh gateway say on their pipes."""

from msgspec import Struct

GATEWAY_MODULE = "tailchase_server.cli.ssh"


class SshRules(Struct, frozen=True):
    host: str
    ssh_port: int
    max_ssh_sessions: int
    max_ssh_sessions_per_address: int
    ssh_idle_seconds: float
    log_level: str
    log_json: bool


class Start(Struct, frozen=True):
    """The server's only message. The gateway then runs until its input closes."""

    rules: SshRules
    key_folder: str
    # The Unix socket on which sessions reach the server, and the address that they show for it.
    socket: str
    server: str


class Started(Struct, frozen=True, tag=True):
    port: int


class Failed(Struct, frozen=True, tag=True):
    message: str


Answer = Started | Failed
