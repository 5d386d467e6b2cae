"""Masks e-mail addresses, public IP addresses and phone numbers, in any script."""

import ipaddress
import re
from itertools import pairwise
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

# One quick pass finds the few lines that the exact patterns need to see.
SUSPECT = (
    r"[@＠]|[\[({]\s*(?i:at)\s*[\])}]|(\p{Nd}[-‐‑–\s\x{a0}\x{202f}./()（）]{0,3}){7}"
    r"|\d\.\d+\.\d+\.\d|[0-9A-Fa-f]:[0-9A-Fa-f]*:"
)

# Thai, Lao, Tibetan, Burmese, Khmer and CJK text may touch an address without a space.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7af\uff00-\uffef"
_LETTER = rf"[^\W{_UNSPACED}]"
_AT = r"(?:[@＠]| ?[\[({] ?(?:at|@) ?[\])}] ?)"
_DOT = r"(?:\.| ?[\[({] ?(?:dot|punkt|\.) ?[\])}] ?)"
EMAIL = re.compile(
    rf"(?<!{_LETTER}){_LETTER}(?:{_LETTER}|[.%+-]|'(?=[a-z])){{0,63}}+{_AT}(?:(?:{_LETTER}|-){{1,63}}+{_DOT}){{1,8}}"
    rf"(?!(?:png|jpe?g|gif|svg|webp)\b)(?:xn--[a-z0-9]+|[a-z]{{2,24}}|[а-я]{{2,6}})",
    re.IGNORECASE,
)

IPV4 = re.compile(r"(?<![0-9A-Za-z])(?<![0-9]\.)(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?![0-9A-Za-z]|\.[0-9])")
IPV6 = re.compile(r"(?<![0-9a-z])(?<![0-9a-f]:)[23][0-9a-f]{3}(?::[0-9a-f]{0,4}){2,7}(?<![0-9a-f]:)(?![0-9a-z])", re.I)
BEFORE_VERSION = re.compile(
    r"(?:\b(?:v|ver|[vw]er[sz]\w*|верс\w*|build|release|firmware|update|έκδοση|sürüm|bản|toleo|section|chapter)"
    r"|§|版本|バージョン|버전|เวอร์ชัน|الإصدار|نسخه|संस्करण|chrome|firefox|edge|safari|opera|kernel)[\s.:：/]*$",
    re.IGNORECASE,
)
ABOUT_HOSTS = re.compile(r"(?<![a-z])(?:ip|ipv4|dns|ping|ssh|inet)(?![a-z])|serv|host|add?res|сервер|адрес|://|@", re.I)

_GAP = r"[-‐‑–\u00a0\u202f ./]"
NUMBER = re.compile(
    rf"(?<![\dA-Za-z_#=])(?<![\da-z]/)(?<!\d[.,:-])(?:[(（]?[+＋] ?)?(?:[(（]\d{{1,6}}[)）]|\d++[)）]?)"
    rf"(?:(?:{_GAP}| [-–/] |/ )?(?:[(（]\d{{1,6}}[)）]|\d++(?!:\d\d))){{0,8}}"
)
BEFORE_PHONE = re.compile(
    r"(?:\b(?:t[eé]l|t[eé]l[eé][fp]\w+|tlf|tfno|phone|fon|fone|fax|mobil\w*|m[oó]vil|cell\w*|celular|handy|call|whatsapp"
    r"|hotline|puh\w*|simu|sími|тел|телефон\w*|моб|факс|τηλ\w*|thoại|هاتف|جوال|تلفن|فون|טלפון)(?![^\W\d])"
    r"|फ़ोन|फोन|मोबाइल|ফোন|ስልክ|โทร|โทรศัพท์|电话|電話|手机|手機|传真|전화|[☎📞])[^\d]{0,14}$",
    re.IGNORECASE,
)
BEFORE_OTHER_NUMBER = re.compile(r"(?:[$€£¥₹₦₽₴]|\b(?:is[bs]n\S*|doi|ean|iban|[A-Z]{2}\d\d[\d ]*))[\s:]*$", re.I)
AFTER_AMOUNT = re.compile(r"[,.]\d|[A-Za-z]\d| ?(?:[$€£¥₹₦₽₴%°元円]|(?:EUR|USD|GBP|CHF|zł|Kč|руб|грн|kr|km)\b)")
DATE = re.compile(r"(?:\d\d?([-./ ]) ?\d\d?\1 ?(?:\d{4}|\d\d(?!\1\d))|\d{4}([-./])\d\d?\2\d\d?(?!\2\d))(?!\d)")
TIMES = re.compile(r"\d\d?\.\d\d ?[-–] ?\d\d?\.\d\d|\d{4} ?[-–] ?\d{4}")
# Written so in North America, China, India and Russia, with no trunk prefix to tell them by.
NATIONAL_SHAPES = re.compile(
    r"(?:1[-. ])?(?:\(\d{3}\) ?\d{3}[-. ]|[2-9]\d\d([-.])\d{3}\1|[2-9]\d\d \d{3}[- ])\d{4}"
    r"|\(\d{2,4}\) ?\d{3,5}[- ]\d{4}|1[3-9]\d([- ])\d{4}\2\d{4}|[6-9]\d{4}[- ]\d{5}"
    r"|8[- ]?\(?\d{3}\)?[- ]?\d{3}-\d\d-\d\d|\(\d{2,4}\) ?\d{2,3}[- ]\d\d[- ]\d\d"
)

SUSPECT_URL = re.compile(r"@|%(?:25)?(?:40|3[Aa])|\d\.\d+\.\d|:\w*:|\d(?:(?:[-+()]|%20){0,2}\d){6}")
USER_IN_URL = re.compile(r"(?<=://)[^/?#]*@")
URL_PART = re.compile(r"[^/?&=#;]+")
PHONE_IN_URL = re.compile(
    r"((?:\b(?:tel|telefon|telephone|phone|mobile|msisdn|whatsapp)\w{0,8}[=:/]|wa\.me/)(?:\+|%2B)?|[=/](?:\+|%2B))"
    r"(?:\d(?:[-+()]|%20){0,2}){7,15}",
    re.IGNORECASE,
)
MASKED_HOST = "masked-ip"


def mask_lines(lines: pa.ListArray) -> pa.ListArray:
    flat = lines.flatten()
    suspects = pc.match_substring_regex(flat, SUSPECT)
    masked = pa.array([mask_text(line) for line in flat.filter(suspects).to_pylist()], flat.type)
    offsets = pc.subtract(lines.offsets, lines.offsets[0])
    return pa.ListArray.from_arrays(offsets, pc.replace_with_mask(flat, suspects, masked))


def mask_text(text: str) -> str:
    if re.search(_AT, text, re.IGNORECASE):
        text = EMAIL.sub("[EMAIL]", text)
    return NUMBER.sub(_mask_phones, _mask_addresses(text, "[IP]"))


def mask_url(url: str) -> str:
    """The masks here have no brackets, so the result is still a URL."""
    if not SUSPECT_URL.search(url):
        return url
    url = PHONE_IN_URL.sub(r"\1masked-phone", USER_IN_URL.sub("", url))
    return URL_PART.sub(_mask_url_part, url)


def _mask_url_part(part: re.Match[str]) -> str:
    plain = unquote(unquote(part[0]))  # a URL inside a URL is encoded twice
    masked = EMAIL.sub("masked-email", plain) if "@" in plain else plain
    is_address = part.string.endswith(("://", "ip=", "ip/"), 0, part.start())
    masked = _mask_addresses(masked, MASKED_HOST, surely=is_address)
    return part[0] if masked == plain else masked.replace(f"[{MASKED_HOST}]", MASKED_HOST)


def _mask_addresses(text: str, mask: str, surely: bool = False) -> str:
    text = IPV4.sub(
        lambda found: mask if _is_public(found[0]) and (surely or not _is_version(found)) else found[0], text
    )
    return IPV6.sub(lambda found: mask if _is_public(found[0]) else found[0], text)


def _is_public(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_global
    except ValueError:
        return False


def _is_version(match: re.Match[str]) -> bool:
    """Or a section number, or an amount with dots between its thousands."""
    parts = match[0].split(".")
    if BEFORE_VERSION.search(_before(match)) or _is_amount(match):
        return True
    is_resolver = parts[0] == parts[1] and parts[2] == parts[3]  # 8.8.8.8 and its like
    is_small = max(map(int, parts)) < 20 or parts[3] == "0" or (int(parts[0]) < 13 and parts[1] == "0")
    return is_small and not is_resolver and not ABOUT_HOSTS.search(_before(match))


def _mask_phones(match: re.Match[str]) -> str:
    number = match[0]
    if len(number) < 7 or _is_amount(match):
        return number
    if _is_phone(number, announced=bool(BEFORE_PHONE.search(_before(match)))):
        return "[PHONE]"
    # Two numbers side by side, or a phone number beside a postcode or a year.
    for gap in re.finditer(r" [-–/] |[ /]", number):
        left, right = number[: gap.start()], number[gap.end() :]
        masks = ["[PHONE]" if _is_phone(side, announced=False, exact=True) else side for side in (left, right)]
        if masks != [left, right]:
            return gap[0].join(masks)
    return number


def _is_phone(number: str, announced: bool, exact: bool = False) -> bool:
    groups = re.findall(r"\d+", number)
    digits = sum(map(len, groups))
    if not 7 <= digits <= 15 or DATE.match(number):
        return False
    if announced:
        return not TIMES.fullmatch(number) or "." not in number
    if number.lstrip("(（").startswith(("+", "＋")):
        is_round = all(len(group) == 3 for group in groups[1:]) and groups[-1] == "000"
        return digits >= 9 and not is_round and not (len(groups) == 2 and "." in number and len(groups[1]) < 9)
    if NATIONAL_SHAPES.fullmatch(number):
        return True
    has_trunk_prefix = int(groups[0][0]) == 0 and len(groups[0]) >= 2 and int(groups[0]) > 0
    is_grouped = len(groups) > 1 and min(map(len, groups[1:-1] or groups)) >= 2 and len(groups[0]) <= 6
    is_series = len(groups) > 3 and all(int(b) - int(a) == 1 for a, b in pairwise(groups))
    if exact and len(groups) > 3:
        return False
    is_bare = len(groups) == 1 and digits in (10, 11) and int(groups[0][1]) > 0
    return has_trunk_prefix and 9 <= digits <= 14 and (is_grouped or is_bare) and not is_series


def _is_amount(match: re.Match[str]) -> bool:
    return bool(BEFORE_OTHER_NUMBER.search(_before(match)) or AFTER_AMOUNT.match(match.string, match.end()))


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 32, 0) : match.start()]
