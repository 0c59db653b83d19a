"""The addresses at which others on the network can reach this computer."""

import re
import subprocess
import sys
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Interface
from pathlib import Path

import ifaddr

ROUTES_PATIENCE_S = 5
LINUX_ROUTE = re.compile(r"^\S+\s+0{8}\s+(?P<gateway>\w{8})\s+(?:\w+\s+){3}(?P<metric>\d+)\s+0{8}", re.M)
WINDOWS_ROUTE = re.compile(r"^\s*(?:0\.0\.0\.0\s+){2}(?P<gateway>[\d.]+)\s+[\d.]+\s+(?P<metric>\d+)", re.M)
MACOS_ROUTE = re.compile(r"^default\s+(?P<gateway>\d+(?:\.\d+){3})\s", re.M)


def lan_addresses() -> list[str]:
    """The default route's comes first, since Docker, WSL and virtual machines have addresses too."""
    found = (ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str))
    interfaces = {IPv4Interface((ip.ip, ip.network_prefix)) for ip in found}
    usable = frozenset(each for each in interfaces if not (each.ip.is_loopback or each.ip.is_link_local))
    return list(_likeliest_first(usable))


@lru_cache(maxsize=1)  # pages ask every second, and routes change when addresses do
def _likeliest_first(interfaces: frozenset[IPv4Interface]) -> tuple[str, ...]:
    gateways = _default_gateways(_routing_table()) if len(interfaces) > 1 else []

    def rank(interface: IPv4Interface) -> tuple[object, ...]:
        """A VPN's route may be the first, but a phone is on a network with more room than a tunnel's."""
        address, network = str(interface.ip), interface.network
        routes = (place for place, gateway in enumerate(gateways) if gateway in network)
        is_tunnel = network.num_addresses <= 4
        # Off any default route, home networks come first, and those that containers tend to use last.
        habit = not address.startswith("192.168."), address.startswith("172.")
        return is_tunnel, next(routes, len(gateways)), *habit, address

    return tuple(str(interface.ip) for interface in sorted(interfaces, key=rank))


def _routing_table() -> str:
    """It is read, and not probed with a socket, which would name a VPN's address whenever one is on."""
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text("latin-1")
        listed = subprocess.run(
            ["netstat", "-rn"], stdin=subprocess.DEVNULL, capture_output=True, timeout=ROUTES_PATIENCE_S
        )
        return listed.stdout.decode("latin-1")
    return ""


def _default_gateways(table: str) -> list[IPv4Address]:
    """The preferred one first. Linux writes an address backwards in hex, and macOS lists routes by rank."""
    linux = [(int(m["metric"]), bytes.fromhex(m["gateway"])[::-1]) for m in LINUX_ROUTE.finditer(table)]
    windows = [(int(m["metric"]), m["gateway"]) for m in WINDOWS_ROUTE.finditer(table)]
    macos = enumerate(MACOS_ROUTE.findall(table))
    return [IPv4Address(gateway) for _, gateway in sorted((*linux, *windows, *macos))]
