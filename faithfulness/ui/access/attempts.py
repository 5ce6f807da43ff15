"""The limit on wrong passwords."""

from ipaddress import IPv6Address, ip_address, ip_network

WINDOW_SECONDS = 60
FROM_ONE_CLIENT = 5
FROM_ALL_CLIENTS = 30


class Attempts:
    """The last minute's failures. One client is stopped long before it can use up everyone's share."""

    def __init__(self) -> None:
        self._failures: list[tuple[float, str]] = []

    def allows(self, address: str, now: float) -> bool:
        self._failures = [(when, client) for when, client in self._failures if now - when < WINDOW_SECONDS]
        clients = [client for _when, client in self._failures]
        return len(clients) < FROM_ALL_CLIENTS and clients.count(_client(address)) < FROM_ONE_CLIENT

    def record_failure(self, address: str, now: float) -> None:
        self._failures.append((now, _client(address)))


def _client(address: str) -> str:
    try:
        ip = ip_address(address)
    except ValueError:  # A proxy may forward any text.
        return address
    if isinstance(ip, IPv6Address):  # One machine commonly holds a whole /64.
        return str(ip.ipv4_mapped or ip_network((ip.packed, 64), strict=False))
    return address
