"""Masks e-mail addresses, public IP addresses and phone numbers, in any script."""

import re
from urllib.parse import quote, unquote

import pyarrow as pa
import pyarrow.compute as pc

from longtail.filters.hosts import USER_IN_URL
from longtail.filters.privacy.addresses import mask_addresses
from longtail.filters.privacy.emails import mask_emails
from longtail.filters.privacy.phones import PHONE_IN_URL, mask_phones

# One quick pass finds the few lines and URLs that the exact patterns need to see.
SUSPECT_LINE = (
    r"[@＠]|%(25)?40|[\[({]\s*(?i:at)\s*[\])}]|(\p{Nd}([\p{Pd}\p{Zs}\p{Cf}\s−ー./．()（）+]|%20){0,8}){7}"
    r"|\d\.\d+\.\d+\.\d|[0-9A-Fa-f]:[0-9A-Fa-f]*:"
)
SUSPECT_URL = re.compile(r"@|%(?:25)?(?:40|3[Aa])|\d\.\d+\.\d|:\w*:|\d(?:(?:[-+()]|%20){0,2}\d){6}")

URL_IN_TEXT = re.compile(r"(?:https?://|\bwa\.me/)[!-~]+")
URL_PART = re.compile(r"[^/?&=#;]+")
MASKED_HOST = "masked-ip"


def mask_lines(lines: pa.ListArray) -> pa.ListArray:
    flat = lines.flatten()
    suspects = pc.match_substring_regex(flat, SUSPECT_LINE)
    masked = pa.array([mask_text(line) for line in flat.filter(suspects).to_pylist()], flat.type)
    offsets = pc.subtract(lines.offsets, lines.offsets[0])
    return pa.ListArray.from_arrays(offsets, pc.replace_with_mask(flat, suspects, masked))


def mask_text(text: str) -> str:
    text = URL_IN_TEXT.sub(lambda url: mask_url(url[0]), text)
    return mask_phones(mask_addresses(mask_emails(text, "[EMAIL]"), "[IP]"), "[PHONE]")


def mask_url(url: str) -> str:
    """The masks here have no brackets, so the result is still a URL."""
    if not SUSPECT_URL.search(url):
        return url
    url = PHONE_IN_URL.sub(r"\1masked-phone", USER_IN_URL.sub("", url))
    return URL_PART.sub(_mask_url_part, url)


def _mask_url_part(part: re.Match[str]) -> str:
    plain = unquote(unquote(part[0]))  # a URL inside a URL is encoded twice
    is_address = part.string.endswith(("://", "ip=", "ip/"), 0, part.start())
    masked = mask_addresses(mask_emails(plain, "masked-email"), MASKED_HOST, surely=is_address)
    return part[0] if masked == plain else quote(masked.replace(f"[{MASKED_HOST}]", MASKED_HOST), safe=":+,")
