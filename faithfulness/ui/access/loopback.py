"""Whether only this machine can reach the server."""

from ipaddress import ip_address

import psutil


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def listens_beyond_loopback() -> bool:
    """The sockets are asked, as no setting tells what a server such as uvicorn was started with."""
    sockets = psutil.Process().net_connections("tcp")
    return any(each.status == psutil.CONN_LISTEN and not is_loopback(each.laddr[0]) for each in sockets)
