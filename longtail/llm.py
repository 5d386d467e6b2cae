"""The client for any OpenAI-compatible server. It retries, and stores answers so that a rerun asks only the rest."""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
import xxhash
from requests.adapters import HTTPAdapter

from longtail.errors import LongtailError, UsageError, WorkLeft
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
EXTRA_TOKENS = (0, 1024, 8192)  # room for thinking, at each try
AGAIN = "run the same command again to ask only what is left"

# Finish reasons. Servers have many words for a good end, so it is the bad ones that are listed.
CUT_OFF = ("length", "model_length", "max_tokens")
INTERRUPTED = ("error", "abort", "aborted", "insufficient_system_resource")
FILTERED = ("content_filter", "refusal")
THOUGHT_START = re.compile(r"<think(?:ing)?>|\[THINK\]")
THOUGHT_END = re.compile(r"</think(?:ing)?>|\[/THINK\]")

REFUSED_PROMPT = (400, 413, 422)  # it may be too long, or have tripped a filter
SUSPICIOUS_RUN, HARMLESS_PROMPT = 10, "Good morning."
# OpenAI's reasoning models take no temperature, and have another name for the limit.
UNSUPPORTED = re.compile(r"Unsupported (?:parameter|value): \W{0,2}(max_tokens|temperature)\b")

log = logging.getLogger(__name__)


class NoAnswer(UsageError):
    """One prompt got no whole answer. Others may."""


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
        self._unsupported: set[str] = set()
        self._has_answered = False

    def ask(self, instructions: str, prompt: str, max_tokens: int) -> str:
        """The whole answer, without the model's thoughts. Crawled text belongs in `prompt`, never in `instructions`."""
        request = self._request(instructions, prompt, max_tokens)
        name = xxhash.xxh3_128_hexdigest(json.dumps(request).encode())
        stem = f"{self._cache}/{name[:2]}/{name}"
        if files.exists(f"{stem}.whole.txt"):
            return files.read_bytes(f"{stem}.whole.txt").decode()
        # Longtail 0.2 stored cut-off answers too. One with fewer bytes than it was allowed tokens ended by itself.
        unchecked = files.read_bytes(f"{stem}.txt") if files.exists(f"{stem}.txt") else b""
        if len(unchecked) < max_tokens and (answer := _after_thoughts(unchecked.decode(errors="replace"))):
            return answer
        whole = self._complete(request).encode(errors="replace")
        files.write_bytes(f"{stem}.whole.txt", whole)
        return whole.decode()

    def ask_each(self, instructions: str, prompts: Iterable[str], max_tokens: int) -> Iterator[str]:
        """The answers in order, asked side by side. A prompt that gets none yields "", and is counted in a note.

        Any other failure cancels the requests not yet sent.
        """
        failures: list[NoAnswer] = []
        in_a_row = 0
        pool = ThreadPoolExecutor(self._settings.llm_concurrency)
        try:
            futures = [pool.submit(self.ask, instructions, prompt, max_tokens) for prompt in prompts]
            for asked in futures:
                try:
                    answer, in_a_row, self._has_answered = asked.result(), 0, True
                except NoAnswer as failure:
                    answer, in_a_row = "", in_a_row + 1
                    failures.append(failure)
                    if in_a_row % SUSPICIOUS_RUN == 0:  # if a harmless prompt fails too, the prompts are not at fault
                        self._complete(self._request(instructions, HARMLESS_PROMPT, max_tokens))
                yield answer
        finally:
            pool.shutdown(cancel_futures=True)
        if failures and not self._has_answered:
            raise failures[0]
        if failures:
            note = "Note: %d of %d prompts got no answer, and a rerun asks them again. The first: %s"
            log.warning(note, len(failures), len(futures), failures[0])

    def _request(self, instructions: str, prompt: str, max_tokens: int) -> dict[str, Any]:
        return {
            "model": self._settings.llm_model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}],
            "temperature": 0,
            "max_tokens": max_tokens,
        }

    def _complete(self, request: dict[str, Any]) -> str:
        """An unfinished answer is asked for again with more room, since a model's thoughts count as tokens."""
        for extra in EXTRA_TOKENS:
            limit = request["max_tokens"] + extra
            text, reason = self._post(request | {"max_tokens": limit})
            answer = _after_thoughts(text)
            if reason in FILTERED:
                raise NoAnswer(f"{self._url} withheld its answer ({reason}): use a server without a content filter.")
            if reason in CUT_OFF or answer is None:
                problem = f"was cut off at {limit} tokens: use a model that thinks less, or turn its thinking off"
            elif reason in INTERRUPTED:
                problem = f"was broken off ({reason}): check the server"
            elif answer:
                return answer
            else:
                raise NoAnswer(f"The answer from {self._url} was empty: use a stronger model.")
        raise NoAnswer(f"The answer from {self._url} {problem}.")

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _post(self, request: dict[str, Any]) -> tuple[str, str]:
        """The completion and its finish reason."""
        sent = {name: value for name, value in request.items() if name not in self._unsupported}
        if "max_tokens" not in sent:
            sent["max_completion_tokens"] = request["max_tokens"]
        try:
            response = self._session.post(self._url, json=sent, timeout=TIMEOUT, allow_redirects=False)
        except requests.RequestException as error:
            raise WorkLeft(
                f"No answer from {self._url} ({type(error).__name__}): check the server, and {AGAIN}."
            ) from None
        if response.status_code == 400 and (found := UNSUPPORTED.search(response.text)) and found[1] in sent:
            self._unsupported.add(found[1])
            return self._post(request)
        if response.status_code != 200:
            raise self._failure(response)
        try:
            choice = response.json()["choices"][0]
            content = choice["message"].get("content") or ""
            if isinstance(content, list):  # Mistral sends thoughts and text as parts
                content = "".join(part["text"] for part in content if part["type"] == "text")
            return content.strip(), (choice.get("finish_reason") or "").lower()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UsageError(
                f"{self._url} sent no chat completion: check --llm-url, which often ends in /v1."
            ) from None

    def _failure(self, response: requests.Response) -> LongtailError:
        status = response.status_code
        if status == 403 and "moderation" in response.text:  # OpenRouter
            return NoAnswer(f"{self._url} flagged the prompt (403): use a model without moderation.")
        if status in (401, 403):  # the body is left out: servers quote parts of the key
            return UsageError(f"{self._url} refused access ({status}): put a valid key in {KEY_VARIABLE}.")
        reason = " ".join((response.text.replace(self._key, "[KEY]") if self._key else response.text).split())
        answered = f"{self._url} answered {status} {reason[:200]!r}"
        if status in RETRY.status_forcelist:
            return WorkLeft(f"{answered} after {RETRY.total} retries: wait, and {AGAIN}.")
        if status in REFUSED_PROMPT:
            return NoAnswer(f"{answered}: check --llm-model, and the server's context length and content filter.")
        return UsageError(f"{answered}: check --llm-url and --llm-model.")


def _after_thoughts(text: str) -> str | None:
    """None if a thought never ends. Some chat templates open the thought themselves, so only its end shows."""
    answer = THOUGHT_END.split(text)[-1].strip()
    return None if THOUGHT_START.match(answer) else answer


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
