"""The one HTTP client. It returns JSON, or raises what went wrong with no key in it."""

import json
import os
import ssl
import urllib.request
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Self

import aiohttp
from yarl import URL

from vlmbias.core.errors import CaseError, PassingError, RunError, UsageError
from vlmbias.models.address import Address
from vlmbias.models.faults import fault

MAX_REPLY_BYTES = 4 * 2**20
_CONNECT_SECONDS = 20
_MOST_REDIRECTS = 3

Body = Callable[[], bytes]
"""Made when it is sent, and let go at once: a request may wait long for its reply."""


class Http:
    """Open it with `async with`, in the loop that will use it."""

    def __init__(
        self,
        address: Address,
        timeout: float,
        headers: Mapping[str, str] | None = None,
        max_reply_bytes: int = MAX_REPLY_BYTES,
    ) -> None:
        self.address = address
        self._timeout = timeout
        self._headers = address.authorization if headers is None else headers
        self._max_reply_bytes = max_reply_bytes
        self._proxy = _proxy(address.base)
        self._certificates = _certificates() if address.base.scheme == "https" else True

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._certificates),
            timeout=aiohttp.ClientTimeout(self._timeout, sock_connect=_CONNECT_SECONDS),
            proxy=self._proxy,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(self, path: str) -> dict[str, Any]:
        return await self._call("GET", path, None, {})

    async def post(
        self, path: str, body: Body, content_type: str = "application/json"
    ) -> dict[str, Any]:
        return await self._call("POST", path, body, {"Content-Type": content_type})

    async def _call(
        self, method: str, path: str, body: Body | None, headers: Mapping[str, str]
    ) -> dict[str, Any]:
        try:
            response, content = await self._send(method, self.address.url(path), body, headers)
        except aiohttp.ClientConnectorCertificateError as error:
            raise RunError(
                f"the certificate of {self.address} isn't trusted ({error.certificate_error}). "
                "Name its authority's file in SSL_CERT_FILE"
            ) from None
        except TimeoutError as error:
            limit = "" if isinstance(error, aiohttp.ClientError) else " (--request-timeout)"
            raise PassingError(f"no reply in time{limit}", busy=True, dead=True) from None
        except aiohttp.ClientError as error:
            raise self._broken(error) from None
        return self._parsed(response, content)

    async def _send(
        self, method: str, url: URL, body: Body | None, headers: Mapping[str, str]
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        for _ in range(_MOST_REDIRECTS + 1):
            data, length = _streamed(body()) if body else (None, {})
            async with self._session.request(
                method,
                url,
                data=data,
                headers={**self._headers, **headers, **length},
                allow_redirects=False,
            ) as response:
                if not 300 <= response.status < 400:
                    return response, await self._content(response)
            url = url.join(URL(response.headers.get("location", "")))
            if not url.host or url.origin() != self.address.base.origin():
                break
        raise RunError(
            self.address.hide(f"{self.address} redirects to {url.with_query(None)}")
            + ", where no key or picture follows. Pass that as --endpoint if you trust it"
        )

    async def _content(self, response: aiohttp.ClientResponse) -> bytes:
        content = bytearray()
        async for chunk in response.content.iter_any():
            content += chunk
            if len(content) > self._max_reply_bytes:
                raise CaseError(f"the reply is over the limit of {self._max_reply_bytes >> 20} MB")
        return bytes(content)

    def _parsed(self, response: aiohttp.ClientResponse, content: bytes) -> dict[str, Any]:
        try:
            body = json.loads(content)
        except ValueError, RecursionError:
            body = content.decode(errors="replace")
            if response.ok and not body.lstrip().startswith("<"):
                body = "the reply isn't whole JSON"
        if response.ok and isinstance(body, dict) and not body.get("error"):
            return body
        raise fault(200 if response.ok else response.status, body, response.headers, self.address)

    def _broken(self, error: aiohttp.ClientError) -> PassingError:
        if isinstance(error, aiohttp.ClientConnectorError):
            via = " through the proxy" if self._proxy else ""
            cause = os.strerror(error.errno) if error.errno and error.errno > 1 else error.strerror
            return PassingError(f"can't connect to {self.address}{via}: {cause}", dead=True)
        # The error's own text can hold the URL, the proxy's password or the request's headers.
        return PassingError(f"the connection broke ({type(error).__name__})", dead=True)


def _streamed(content: bytes) -> tuple[AsyncIterator[bytes], dict[str, str]]:
    async def once(only: bytes) -> AsyncIterator[bytes]:
        yield only

    return once(content), {"Content-Length": str(len(content))}


def _proxy(url: URL) -> str | None:
    """Looked up once: aiohttp's `trust_env` would do it, in a thread, for every request."""
    if url.host in ("localhost", "127.0.0.1", "::1"):
        return None
    if urllib.request.proxy_bypass(f"{url.host}:{url.port}"):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return proxy if proxy is None or "://" in proxy else f"http://{proxy}"


def _certificates() -> ssl.SSLContext:
    context = ssl.create_default_context()
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        if bundle := os.environ.get(variable):
            try:
                context.load_verify_locations(bundle)
            except OSError as error:
                raise UsageError(f"{variable} can't be read: {error}") from None
    return context
