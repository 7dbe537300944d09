"""What the handlers of requests share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from hiero.model.translator import Translator
from hiero.web.access import Access
from hiero.web.fields import Fields
from hiero.web.workers import Workers


@dataclass(frozen=True)
class Service:
    translator: Translator
    workers: Workers
    access: Access
    read_only: bool = False


class Endpoint(NamedTuple):
    method: str
    path: str
    answer: Callable[[Service, Fields], Awaitable[object]]  # gives what is sent as JSON
    needs_key: bool = True
