"""A page's bytes as UTF-8."""

import chardet


def to_utf8(payload: bytes, declared: str | None) -> bytes:
    return payload.decode(chardet.detect(payload)["encoding"] or "utf-8", "replace").encode()
