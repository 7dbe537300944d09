"""Who may use the server: the address that it listens on, its key, and the checks that keep other sites out."""

import hmac
import ipaddress
import socket
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.requests import Request

from hiero.core.errors import HieroError
from hiero.web.refusal import Refusal

SHORTEST_KEY = 16
_KEY_REMEDY = "Put one in the environment variable HIERO_API_KEY, or in a file named by --key-file."
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _host_name(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


@dataclass(frozen=True)
class Access:
    """`names` are further host names that clients may call the server by."""

    host: str = "127.0.0.1"
    key: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.key is None and (self.names or not _is_loopback(self.host)):
            raise HieroError(f"A server that other machines can reach needs a key. {_KEY_REMEDY}")
        if self.key is not None and (len(self.key) < SHORTEST_KEY or not all("!" <= c <= "~" for c in self.key)):
            raise HieroError(f"A key needs at least {SHORTEST_KEY} ASCII characters, and no spaces. {_KEY_REMEDY}")

    def _answers_to(self, name: str) -> bool:
        if self.key is None:
            return _is_loopback(name)
        known = ("localhost", self.host.lower(), socket.gethostname().lower(), *map(_host_name, self.names))
        return bool(name) and (name in known or _address(name) is not None)

    def check_site(self, request: Request) -> None:
        """Refuse what a page from another site asks through the user's browser."""
        headers = request.headers
        host = headers.get("host", "")
        # A site that points its own name at this machine counts as our origin, but the Host header still has that name.
        if not self._answers_to(_host_name(host)):
            raise Refusal(403, "The server does not answer to this host name. Start it with --allow-host and a key.")
        if self.key is None and any(name in headers for name in _PROXY_HEADERS):
            raise Refusal(403, f"A server behind a proxy needs a key. {_KEY_REMEDY}")
        if (request.method, request.scope["path"], headers.get("sec-fetch-dest")) == ("GET", "/", "document"):
            return  # a link to the page, which the linking site cannot read
        if "sec-fetch-site" in headers:
            is_ours = headers["sec-fetch-site"] in ("same-origin", "none")
        else:  # browsers send that header only to loopback and HTTPS
            is_ours = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        if not is_ours:
            raise Refusal(403, "Pages from other sites may not use this server.")

    def check_key(self, request: Request, api_key: str) -> None:
        given = api_key or request.headers.get("authorization", "").removeprefix("Bearer ")
        if self.key is not None and not hmac.compare_digest(given.encode(), self.key.encode()):
            raise Refusal(403, "The API key is wrong." if given else "This server needs a key. Send it as api_key.")
