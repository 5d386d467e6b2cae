import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.filters.privacy import mask_lines, mask_text, mask_url


def masked(line):
    return mask_lines(pa.array([["First line", line]]))[0][1].as_py()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Write to jan.nowak+news@mail.example.org.", "Write to [EMAIL]."),
        ("An jürgen@müller.de oder o'neil@example.ie!", "An [EMAIL] oder [EMAIL]!"),
        ("Пишите: иван@почта.рф", "Пишите: [EMAIL]"),
        ("请发邮件到info@example.cn联系我们", "请发邮件到[EMAIL]联系我们"),
        ("ติดต่อsomchai@example.co.thได้เลย", "ติดต่อ[EMAIL]ได้เลย"),
        ("anna [at] example [dot] org, bob(AT)example.org", "[EMAIL], [EMAIL]"),
        ("It came from 93.184.216.34.", "It came from [IP]."),
        ("Use 8.8.8.8 or 1.1.1.1:53", "Use [IP] or [IP]:53"),
        ("服务器93.184.216.34出错", "服务器[IP]出错"),
        ("The server 5.9.12.3 is down", "The server [IP] is down"),
        ("See 2606:2800:220:1:248:1893:25c8:1946 and 2a00:1450::8a.", "See [IP] and [IP]."),
        ("Ring +49 30 23125123 or +1 (202) 555-0143.", "Ring [PHONE] or [PHONE]."),
        ("+49 (0)30 / 23125-123", "[PHONE]"),
        ("+255712345678", "[PHONE]"),
        ("Reach us at (202) 555-0143, 202-555-0143 or 202.555.0143", "Reach us at [PHONE], [PHONE] or [PHONE]"),
        ("Unter 030/23125123 oder 0351 123 45 67 erreichbar", "Unter [PHONE] oder [PHONE] erreichbar"),
        ("Au 01 99 00 12 34 ou 01.99.00.12.34.", "Au [PHONE] ou [PHONE]."),
        ("Dial 020 7946 0958 or 07700900123 or 0049 30 23125123", "Dial [PHONE] or [PHONE] or [PHONE]"),
        ("Tel.: 555 0143", "Tel.: [PHONE]"),
        ("Звоните 8 (495) 123-45-67", "Звоните [PHONE]"),
        ("电话：13812345678。", "电话：[PHONE]。"),
        ("โทร๐๘๑-๒๓๔-๕๖๗๘", "โทร[PHONE]"),
        ("اتصل على ٠٥٠ ١٢٣ ٤٥٦٧", "اتصل على [PHONE]"),
        ("Phone +44 20 7946 0958,020 7946 0959", "Phone [PHONE],[PHONE]"),
        ("Tel:+4930123456/+4930654321 or +1-202-555-0143x12", "Tel:[PHONE]/[PHONE] or [PHONE]x12"),
        ("Tel. 0171 1234567 € 50", "Tel. [PHONE] € 50"),
        ("+49\u200930\u20097654321, \u200e+972\u200e 3\u200e-123-4567!", "[PHONE], \u200e[PHONE]!"),
        ("０３－１２３４－５６７８か090ー1234ー5678まで", "[PHONE]か[PHONE]まで"),
        ("请拨打13812345678联系", "请拨打[PHONE]联系"),
        ("Llame al 612 345 678 hoy, ९८७६५ ४३२१०", "Llame al [PHONE] hoy, [PHONE]"),
        ("राम@उदाहरण.भारत, 用户@例子.中国, νικος@παράδειγμα.ελ", "[EMAIL], [EMAIL], [EMAIL]"),
        ("Olọ́run@example.ng, user@\u200bexample.org", "[EMAIL], [EMAIL]"),
        ("See https://a.org/?to=jo%40example.com now", "See https://a.org/?to=masked-email now"),
        ("IPv6:2606:4700:4700::1111, jo%40example.com", "IPv6:[IP], [EMAIL]"),
        ("Chat on wa.me/4915112345678", "Chat on wa.me/masked-phone"),
        ("Er versendet 93.184.216.34, last update: 12.0.45.133", "Er versendet [IP], last update: [IP]"),
        ("Erreichbar unter 02110-1301, Server “5.9.12.3”", "Erreichbar unter [PHONE], Server “[IP]”"),
        ("Die Adresse „5.9.12.3“ und »ping 8.8.8.8« oder „1.1.1.1“", "Die Adresse „[IP]“ und »ping [IP]« oder „[IP]“"),
        (
            "The server at 5.9.12.3: “refused”, IP地址2.16.10.5「错误」",
            "The server at [IP]: “refused”, IP地址[IP]「错误」",
        ),
        ("Müller AG 02110-1301, Meier KG, 03581-4567", "Müller AG [PHONE], Meier KG, [PHONE]"),
        ("0351 1234567 / 0351 7654321", "[PHONE] / [PHONE]"),
        ("Call +44 20 7946 0958 2024 onwards", "Call [PHONE] 2024 onwards"),
    ],
)
def test_personal_data_is_masked(line, expected):
    assert masked(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "On 2024-01-15, 15.01.2024, 01/02/2024 12:30, 01.02.2024 10.30 and 03. 04. 2025.",
        "From 01.02.2024-05.02.2024, 01.02.-05.02.2024, 1914-1918 or 2019/2020, call 08.00-16.00",
        "Version 2.14.31.7, v10.2.3.44, Chrome/120.1.99.129, release 1.2.3.4, 3.11.7 and 6.1.7601.17514",
        "2.1.3.1 A heading with a number",
        "It costs 1 234 567,89 €, $1,234,567.00, 12.345.678 Euro, 1.234.100.200 € or +12 500 000 000 USD",
        "At 192.168.1.1, 10.0.0.8, 127.0.0.1, fe80::1 and 2001:db8::1",
        "ISBN 0-306-40615-2 and ISBN 978-3-16-148410-0, doi:10.1000/182, IBAN DE89 3704 0044 0532 0130 00",
        "At +52.5200066, 13.404954 the share was 0.123456789, at 2024:10:15 12:30:45",
        "Follow @longtail, buy 3@4.50 or see logo@2x.png",
        "See example.org/news/2013/03/20130322-14.html",
        "From 05/2019 - 08/2021, 03.2019 - 08.2021 and 09.2019-06.2020, call 2019-2020",
        "The mobile phone costs 1 299 000 soʻm, cells 1 000 000 per ml, 手机销量达到12345678台",
        "Server: openresty/1.9.7.1, Firmware ist 2.14.33.101, Lotto 03 11 19 27 35 42",
        "01 02 03 04 05 06 07",
        "3.3.1.1. Le manuel d'installation",
        "Set up an SSH tunnel (see Section 9.2.1.4, “Tunnels”) or a server (viz 9.2.1.1 – „Klíče“)",
        "用 SSH 登录 (参见第 9.2.1.1 节 “密钥”)",
        "51 Franklin Street, Fifth Floor, Boston, MA  02110-1301, USA",
        "The population is 83 200 000, order 1234567890",
    ],
)
def test_other_numbers_stay(line):
    assert masked(line) == line


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://a.org/leave?user=anna%40example.org&x=1", "https://a.org/leave?user=masked-email&x=1"),
        ("https://a.org/people/anna@example.org/posts", "https://a.org/people/masked-email/posts"),
        ("https://anna:secret@a.org/", "https://a.org/"),
        ("https://anna:se#cr?et@a.org/", "https://a.org/"),
        ("https://anna:2024#x@a.org/", "https://a.org/"),
        ("http://[::1]?to=anna@example.org", "http://[::1]?to=masked-email"),
        ("https://a.org:8080?to=anna@example.org", "https://a.org:8080?to=masked-email"),
        ("http://93.184.216.34:8080/a", "http://masked-ip:8080/a"),
        ("http://[2606:2800:220:1::1946]/a", "http://masked-ip/a"),
        ("https://a.org/whois/93.184.216.34", "https://a.org/whois/masked-ip"),
        ("https://a.org/?phone=%2B4930231251&tel=0302312512", "https://a.org/?phone=%2Bmasked-phone&tel=masked-phone"),
        ("https://a.org/@anna/2024/01/15/0123456789?v=1.2.3.4&q=a%20b", None),
        ("https://a.org/docs/2.1.0.3/", None),
        ("http://127.0.0.1:8000/", None),
    ],
)
def test_urls(url, expected):
    assert mask_url(url) == (expected or url)


@given(st.lists(st.sampled_from([*"0158 -./()+:@٣aé字", "12", "030", "2a00:", "Tel ", ".org", "(at)"]), max_size=30))
def test_the_quick_pass_misses_nothing(parts):
    line = "".join(parts)
    assert masked(line) == mask_text(line)


@pytest.mark.parametrize("unit", ["a.", "1 ", "1.", "a@", "(", "0-"])
def test_long_runs_stay_as_they_are(unit):
    line = unit * 20_000 + " @ 1234567"
    assert masked(line) == line
