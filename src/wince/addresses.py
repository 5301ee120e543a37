"""Which addresses stay on this machine."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(address: str) -> bool:
    """A host, with or without its port."""
    try:
        bare_ipv6 = address.count(":") > 1 and "[" not in address
        host = address if bare_ipv6 else urlsplit(f"//{address}").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
