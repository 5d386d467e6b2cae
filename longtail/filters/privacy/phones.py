"""Phone numbers, told from dates, prices and other runs of digits."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from longtail.filters.privacy.context import before, is_amount

LOOK_ALIKES = {"−": "-", "ー": "-", "．": ".", "（": "(", "）": ")", "＋": "+"}

NUMBER = re.compile(
    r"(?:\(?\+ ?|(?<![\dA-Za-z_#=])(?<![\da-z]/)(?<!\d[.:-])(?<!\W\d,)(?<!\W\d\d,)(?<!^\d,))(?:\(\d{1,6}\)|\d++\)?)"
    r"(?:(?:[- ./]| [-/] |[/ ] )?(?:\(\d{1,6}\)|\d++(?!:\d\d))){0,8}",
    re.ASCII,
)
DATE = re.compile(
    r"(?:\d\d?([-./ ]) ?\d\d?\1 ?(?:\d{4}|\d\d(?!\1\d))|\d{4}([-./])\d\d?\2\d\d?(?!\2\d)"
    r"|(?:0\d|1[012])[./](?:19|20)\d\d(?= ?-| \d\d?[./]|$)|(?:1[89]|20)\d\d ?[-/] ?(?:1[89]|20)\d\d$"
    r"|\d\d?\.\d\d ?- ?\d\d?\.\d\d)(?!\d)"
)
SERIES = re.compile(r"0[1-9](?: \d\d){5,8}")  # page or lottery numbers; a French phone number has five pairs
# Only these states' ZIP codes start with a zero. After other capitals, such as AG, that is a phone number.
STATE, ZIP_CODE = re.compile(r"[a-z],? (?:CT|MA|ME|NH|NJ|PR|RI|VT),? +$"), re.compile(r"\d{5}-\d{4}")
THOUSANDS = re.compile(r"\+?(?:\d\d?(?:[ .]\d{3})+|\d{3}(?:[ .]\d{3})*[ .]000)")
# Written so in North America, Brazil, China, India and Russia, with no leading zero to tell them by.
NATIONAL_SHAPES = re.compile(
    r"(?:1[-. ])?(?:\(\d{3}\) ?\d{3}[-. ]|[2-9]\d\d([-.])\d{3}\1|[2-9]\d\d \d{3}[- ])\d{4}"
    r"|\(\d{2,4}\) ?\d{3,5}[- ]\d{4}|1[3-9]\d([- ])\d{4}\2\d{4}|[6-9]\d{4}[- ]\d{5}|89\d{9}"
    r"|(?:8[- ]?\(?\d{3}\)?[- ]?|\(\d{2,4}\) ?)\d{2,3}[- ]\d\d[- ]\d\d"
)
_PHONE = (
    r"(?:\b(?:t[eé]l|t[eé]l[eé]\w*[fp]\w+|tlf|tfno|phone|fon|fone|fax|mobile?|m[oó]vil|cell|celular|handy|whatsapp"
    r"|hotline|puh|puhelin|simu|sími|тел|телефон\w*|моб|факс|τηλ\w*|thoại|هاتف|جوال|تلفن|فون|טלפון)(?![^\W\d])"
    r"|फ़ोन|फोन|मोबाइल|ফোন|ስልክ|โทร|โทรศัพท์|电话|電話|手机|手機|传真|전화|[☎📞])"
)
_CALL = (
    r"(?:\b(?:call|ring|dial|contact us|ruf\w*|llam[ae]\w*|appele[rz]|chiam\w+|ligue|bel|zadzwoń|volejte|piga|ċempel"
    r"|(?:по)?звонит\w+|дзвоніть|اتصل|تماس)\b|拨打|撥打|致电|致電|संपर्क|कॉल)"
)
# A noun must stand right before the number, or before a colon: phones also have prices.
ANNOUNCEMENT = re.compile(
    rf"(?:{_PHONE}(?:\W*(?:n[or]|nu\w+|номер|号码?|號碼?|番号|번호|at|on|is|unter))?\W*|{_PHONE}\D{{0,14}}[:：]\W*"
    rf"|{_CALL}\D{{0,14}})$",
    re.IGNORECASE,
)
PHONE_IN_URL = re.compile(
    r"((?:\b(?:tel|telefon|telephone|phone|msisdn|whatsapp|call)(?:[=:/]|_?n\w{1,5}=)|mobile=|wa\.me/)(?:\+|%2B)?"
    r"|[=/](?:\+|%2B))(?:\d(?:[-+()]|%20){0,2}){7,15}",
    re.IGNORECASE,
)


class _Plain(dict[int, str]):
    """For `str.translate`: any script's digits, dashes and spaces as ASCII, and nothing for invisible marks."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        by_category = {"Nd": str(unicodedata.digit(character, 0)), "Pd": "-", "Zs": " ", "Cf": ""}
        self[point] = by_category.get(unicodedata.category(character), LOOK_ALIKES.get(character, character))
        return self[point]


PLAIN = _Plain()


def mask_phones(text: str, mask: str) -> str:
    plain = text if text.isascii() else text.translate(PLAIN)
    spans = [span for match in NUMBER.finditer(plain) for span in _phones_in(match)]
    places: Sequence[int] = range(len(text))
    if spans and len(plain) < len(text):
        places = [place for place, character in enumerate(text) if PLAIN[ord(character)]]
    cuts = [0, *(cut for start, end in spans for cut in (places[start], places[end - 1] + 1)), len(text)]
    return mask.join(text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))


def _phones_in(match: re.Match[str]) -> Iterator[tuple[int, int]]:
    number, (start, end) = match[0], match.span()
    if len(number) < 7 or SERIES.fullmatch(number):
        return
    is_announced = bool(ANNOUNCEMENT.search(before(match)))
    is_postcode = ZIP_CODE.fullmatch(number) and STATE.search(before(match))
    if not is_announced and "+" not in number and (is_postcode or is_amount(match)):
        return
    if _is_phone(number, is_announced):
        yield start, end
        return
    # Two numbers side by side, or a phone number beside a postcode or a year.
    for gap in re.finditer(r" [-/] |[ /]", number):
        sides = {(start, start + gap.start()): number[: gap.start()], (start + gap.end(), end): number[gap.end() :]}
        if found := [span for span, side in sides.items() if side.count(" ") < 5 and _is_phone(side, False)]:
            yield from found
            return


def _is_phone(number: str, is_announced: bool) -> bool:
    groups = re.findall(r"\d+", number)
    digits = sum(map(len, groups))
    if not 7 <= digits <= 15 or DATE.match(number):
        return False
    if "+" in number:
        is_fraction = len(groups) == 2 and "." in number and len(groups[1]) < 9
        is_round = bool(THOUSANDS.fullmatch(number)) and groups[-1] == "000"
        return is_announced or (digits >= 9 and not is_fraction and not is_round)
    if is_announced:
        return not THOUSANDS.fullmatch(number) or (digits == 8 and groups[-1] != "000")
    if NATIONAL_SHAPES.fullmatch(number):
        return True
    has_prefix = groups[0].startswith("0") and len(groups[0]) >= 2 and not groups[0].startswith("000")
    is_grouped = len(groups) > 1 and len(groups[0]) <= 6 and (groups[0] == "00" or min(map(len, groups[:-1])) >= 2)
    is_bare = len(groups) == 1 and digits in (10, 11) and not number.startswith("00")
    return has_prefix and 9 <= digits <= 14 and (is_grouped or is_bare)
