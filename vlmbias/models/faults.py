"""What a server's complaint means for the run."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from vlmbias.core.errors import CaseError, PassingError, RunError
from vlmbias.models.address import Address

_LONGEST_MESSAGE = 400
_NO_QUOTA = re.compile(r"insufficient_quota|credit balance|insufficient credits", re.I)
_BAD_KEY = re.compile(
    r"invalid_api_key|authentication_error|api[ _]key[ _](?:not valid|invalid)|valid api key", re.I
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|not a valid model|(?:unknown|invalid) model"
    r"|model .{0,200}(?:does not exist|not found)",
    re.I,
)


class UnknownModelError(RunError):
    pass


class RejectedError(CaseError):
    """The server won't take this request, because of its image or of one of its fields."""


def fault(status: int, body: Any, headers: Mapping[str, str], address: Address) -> Exception:
    """`body` is the reply's JSON, or else its text. An error inside HTTP 200 has its own code."""
    error = body[0] if isinstance(body, list) and body else body
    error = (error.get("error") or error) if isinstance(error, dict) else error
    whole = address.hide(str(error))[: 10 * _LONGEST_MESSAGE]
    said = f"HTTP {status}: {_message(error, address)}"
    if status == 200 and isinstance(error, dict) and re.fullmatch(r"\d{3}", str(error.get("code"))):
        status = int(error["code"])
    if status == 402 or _NO_QUOTA.search(whole):
        return RunError(f"the account has no quota left ({said}). Add credit, and pass --resume")
    if status == 401 or (status < 429 and _BAD_KEY.search(whole)):
        return RunError(f"{address} refused the key ({said}). Check {address.key_variable}")
    if status in (403, 407) and "moderation" not in whole:
        return RunError(f"{address} refused access ({said}). Check {address.key_variable}")
    if status in (404, 405) or (status == 400 and _UNKNOWN_MODEL.search(whole)):
        return UnknownModelError(said)
    if status in (200, 408, 409, 425, 429) or status >= 500:
        busy, dead = status in (408, 429, 503, 504, 529), status in (502, 503, 504)
        return PassingError(said, wait=_asked_wait(headers), busy=busy, dead=dead)
    return RejectedError(said)


def _message(error: Any, address: Address) -> str:
    if isinstance(error, dict):
        error = error.get("message") or error.get("detail") or error
    text = address.hide(str(error)).strip()
    if text.startswith("<"):
        title = re.search(r"<title>([^<]{1,200})</title>", text[:5000], re.I)
        return f"an HTML page ({title[1].strip()})" if title else "an HTML page"
    return " ".join(text[:_LONGEST_MESSAGE].split()) or "no message"


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    seconds = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0.0, float(seconds))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(seconds).timestamp() - time.time())
    return None
