"""The client for any OpenAI-compatible server. It retries, and stores answers so that a rerun asks only the rest."""

import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
import xxhash
from requests.adapters import HTTPAdapter

from longtail.errors import UsageError, WorkLeft
from longtail.settings.llm import KEY_VARIABLE, LlmSettings
from longtail.storage import files

# Waits double from two seconds to a minute, unless the server's Retry-After says otherwise.
RETRY = urllib3.Retry(
    total=8,
    connect=2,
    read=2,
    allowed_methods=None,
    status_forcelist=(408, 409, 429, 500, 502, 503, 504, 529),
    backoff_factor=1,
    backoff_jitter=0.5,
    backoff_max=60,
    raise_on_status=False,
)
TIMEOUT = (10, 600)  # seconds to connect, and to answer


class Llm:
    def __init__(self, settings: LlmSettings, cache: str) -> None:
        """`cache` is a folder, on disk or at an fsspec URL. It holds answers only, named by their request's hash."""
        if not settings.llm_url or not settings.llm_model:
            raise UsageError("This job needs an LLM: give --llm-url and --llm-model.")
        self._url = _endpoint(settings.llm_url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds characters that no key has: copy the key again.")
        self._settings, self._cache = settings, cache
        self._session = requests.Session()
        self._session.mount(self._url, HTTPAdapter(max_retries=RETRY, pool_maxsize=settings.llm_concurrency))
        self._session.auth = self._authorize

    def ask(self, instructions: str, prompt: str, max_tokens: int) -> str:
        """The answer at temperature 0. Crawled text belongs in `prompt`, never in `instructions`."""
        request = {
            "model": self._settings.llm_model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}],
            "temperature": 0,
            "max_tokens": max_tokens,
        }
        name = xxhash.xxh3_128_hexdigest(json.dumps(request).encode())
        path = f"{self._cache}/{name[:2]}/{name}.txt"
        if files.exists(path):
            return files.read_bytes(path).decode()
        answer = self._post(request).encode(errors="replace")
        if answer:
            files.write_bytes(path, answer)
        return answer.decode()

    def ask_each(self, instructions: str, prompts: Iterable[str], max_tokens: int) -> Iterator[str]:
        """The answers in order, asked side by side. The first failure cancels the requests not yet sent."""
        with ThreadPoolExecutor(self._settings.llm_concurrency) as pool:
            yield from pool.map(lambda prompt: self.ask(instructions, prompt, max_tokens), prompts)

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _post(self, request: dict[str, Any]) -> str:
        again = "run the same command again to ask only what is left"
        try:
            response = self._session.post(self._url, json=request, timeout=TIMEOUT, allow_redirects=False)
        except requests.RequestException as error:
            raise WorkLeft(
                f"No answer from {self._url} ({type(error).__name__}): check the server, and {again}."
            ) from None
        status = response.status_code
        if status in (401, 403):  # the body is left out: servers quote parts of the key
            raise UsageError(f"{self._url} refused access ({status}): put a valid key in {KEY_VARIABLE}.")
        if status != 200:
            reason = " ".join((response.text.replace(self._key, "[KEY]") if self._key else response.text).split())
            answered = f"{self._url} answered {status} {reason[:200]!r}"
            if status in RETRY.status_forcelist:
                raise WorkLeft(f"{answered} after {RETRY.total} retries: wait, and {again}.")
            raise UsageError(f"{answered}: check --llm-url and --llm-model.")
        try:
            return (response.json()["choices"][0]["message"]["content"] or "").strip()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UsageError(
                f"{self._url} sent no chat completion: check --llm-url, which often ends in /v1."
            ) from None


def _endpoint(url: str) -> str:
    """No message here quotes the URL, which may hold a key."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UsageError("llm_url is not an http or https URL: give one like http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(f"llm_url cannot have a password or a query: put the key in {KEY_VARIABLE}.")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
