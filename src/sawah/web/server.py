"""The listening socket, the addresses to print, and uvicorn."""

import socket
from ipaddress import ip_address

import ifaddr
import uvicorn
from fastapi import FastAPI

from sawah.errors import SawahError

SHUTDOWN_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded.
        raise SawahError(
            f"cannot listen on {host}, port {port}: {error}. Try another --port or --host"
        ) from error
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def addresses(listener: socket.socket) -> tuple[str, list[str]]:
    """The URL for this machine, and those for others."""
    host, port = listener.getsockname()[:2]
    bound = ip_address(host)

    def url(address: str) -> str:
        return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"

    if not bound.is_unspecified:
        return url(host), [] if bound.is_loopback else [url(host)]
    own = [
        ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
    ]
    outer = [ip for ip in own if ip.version == bound.version and not (ip.is_loopback or ip.is_link_local)]
    return url("127.0.0.1" if bound.version == 4 else "::1"), [url(str(ip)) for ip in outer]


def make_server(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            # A client must not be able to claim another address.
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
    )
