"""Which address the QR code gets, with stand-ins for a laptop's adapters and its routing table."""

import pytest
from ifaddr import IP, Adapter

from referee.web import addresses
from referee.web.addresses import lan_addresses

HOTSPOT = "172.20.10.2"  # an iPhone's, and the last of all in the order of text
# Loopback, an unplugged cable, Docker, VirtualBox, two VPNs and a virtual machine's network.
OTHERS = {"127.0.0.1": 8, "169.254.3.4": 16, "172.17.0.1": 16, "192.168.56.1": 24, "10.8.0.6": 24}
OTHERS |= {"10.2.0.2": 32, "192.168.64.5": 24}
LINUX = """\
Iface	Destination	Gateway 	Flags	RefCnt	Use	Metric	Mask		MTU	Window	IRTT
tun0	00000000	0100080A	0003	0	0	0	00000080	0	0	0
vm0	00000000	0140A8C0	0003	0	0	20100	00000000	0	0	0
wlp2s0	00000000	010A14AC	0003	0	0	600	00000000	0	0	0
docker0	000011AC	00000000	0001	0	0	0	0000FFFF	0	0	0
"""
WINDOWS = """\
Network Destination        Netmask          Gateway       Interface  Metric\r
          0.0.0.0          0.0.0.0     192.168.64.1     192.168.64.5    281\r
          0.0.0.0          0.0.0.0         On-link          10.2.0.2      0\r
          0.0.0.0          0.0.0.0      172.20.10.1      172.20.10.2     35\r
          0.0.0.0        128.0.0.0         10.8.0.1         10.8.0.6      3\r
     192.168.56.0    255.255.255.0         On-link      192.168.56.1    281\r
Persistent Routes:\r
          0.0.0.0          0.0.0.0     192.168.64.1  Default\r
"""
MACOS = """\
Destination        Gateway            Flags               Netif Expire
0/1                10.8.0.1           UGScg               utun5
default            10.2.0.2           UGScg               utun4
default            172.20.10.1        UGScIg                en0
default            192.168.64.1       UGScIg                en5
default            link#22            UCSIg           bridge100      !
default                                 fe80::%utun0                            UGcIg               utun0
"""


@pytest.fixture
def laptop(monkeypatch):
    def set_up(prefixes, table):
        ips = [IP(address, prefix, "") for address, prefix in prefixes.items()]
        adapters = [Adapter("", "", [ip, IP(("fe80::1", 0, 1), 64, "")]) for ip in ips]
        monkeypatch.setattr(addresses.ifaddr, "get_adapters", lambda: adapters)
        monkeypatch.setattr(addresses, "_routing_table", lambda: table)

    addresses._likeliest_first.cache_clear()
    yield set_up
    addresses._likeliest_first.cache_clear()


@pytest.mark.parametrize("table", [LINUX, WINDOWS, MACOS], ids=["Linux", "Windows", "macOS"])
def test_the_wifi_beats_containers_virtual_machines_and_vpns(laptop, table):
    laptop(OTHERS | {HOTSPOT: 28}, table)
    assert lan_addresses() == [HOTSPOT, "192.168.64.5", "192.168.56.1", "10.8.0.6", "172.17.0.1", "10.2.0.2"]


def test_a_network_that_is_joined_later_is_found(laptop):
    laptop({"172.17.0.1": 16, "192.168.137.1": 24}, "")
    assert lan_addresses() == ["192.168.137.1", "172.17.0.1"]
    laptop({"172.17.0.1": 16, "192.168.137.1": 24, HOTSPOT: 28}, LINUX)
    assert lan_addresses()[0] == HOTSPOT
