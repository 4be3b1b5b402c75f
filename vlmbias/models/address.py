"""A server's URL and key, and how both stay out of all that we write."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import quote, quote_plus

from yarl import URL

from vlmbias.core.errors import UsageError

_HIDDEN = "[hidden]"
# Hiding a shorter word would also change replies that merely contain it.
_SHORTEST_KEY_IN_REPLIES = 8
_TOKEN_LIKE = re.compile(r"(?=.*\d)[\w=~-]{24,}|(?:sk|hf|key)[-_][\w-]{6,}")


def key_from(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds a character that no key has, such as a line break")
    return key


@dataclass(frozen=True, repr=False)
class Address:
    base: URL
    key: str = ""
    key_variable: str = ""
    secrets: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, text: str, key: str = "", key_variable: str = "") -> Address:
        try:
            url = URL(text.strip() if "://" in text else f"http://{text.strip()}")
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise UsageError("the endpoint isn't a URL such as http://localhost:8000/v1")
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        secrets = {key, url.password or url.user or "", _basic(url), *url.query.values()}
        secrets |= {part for part in url.parts if _TOKEN_LIKE.fullmatch(part)}
        forms = {form for s in secrets for form in (s, quote(s, safe=""), quote_plus(s))}
        longest_first = sorted((form for form in forms if len(form) >= 3), key=len, reverse=True)
        return cls(url.with_path(path, keep_query=True), key, key_variable, longest_first)

    def __str__(self) -> str:
        return self.hide(str(self.base.with_user(None).with_query(None)))

    def url(self, path: str) -> URL:
        base = self.base.with_user(None)
        whole = path if path.startswith("/") else f"{base.path}/{path}"
        return base.with_path(whole, keep_query=True)

    @property
    def authorization(self) -> dict[str, str]:
        if basic := _basic(self.base):
            return {"Authorization": f"Basic {basic}"}
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def hide(self, text: str, shortest: int = 0) -> str:
        for secret in self.secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, _HIDDEN)
        return text

    def hide_in_reply(self, text: str) -> str:
        return self.hide(text, _SHORTEST_KEY_IN_REPLIES)


def _basic(url: URL) -> str:
    if url.user is None and url.password is None:
        return ""
    return b64encode(f"{url.user or ''}:{url.password or ''}".encode()).decode()
