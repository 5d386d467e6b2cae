import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import longtail
from longtail.corpus.pages import Unreadable
from longtail.corpus.pdf import pdf_text
from longtail.corpus.pdf.directions import in_reading_order
from longtail.corpus.pdf.fonts import is_legible
from longtail.corpus.pdf.hyphens import Spellings
from longtail.corpus.sample import response_record
from tests.crawls import rows_of, story, story_pages, write_warc
from tests.pdfs import HELVETICA, PICTURE, column, font_of, glyphs_at, pdf, story_pdf, text_at, wrapped

LOCK = b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % (b"11" * 32, b"22" * 32)
NAMELESS = b"<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[%s]>>" % (
    b"<</Type/Font/Subtype/CIDFontType2/BaseFont/X/DW 500/FontDescriptor<</Flags 4/Ascent 900/Descent -200>>>>"
)


def paragraphs(content):
    return pdf_text(content).split("\n")


@given(st.integers(0, 999), st.integers(7, 30), st.booleans())
def test_paragraphs_run_through_columns_and_pages_without_their_heads(seed, height, draws_across):
    lines, pages = wrapped(expected := story(seed, 20), 45), []
    for number, first in enumerate(range(0, len(lines), 2 * height), 1):
        left, right = (column(x, 110, lines[at : at + height]) for x, at in ((60, first), (310, first + height)))
        pages.append(
            [text_at(60, 50, f"Tales of the village {number}", 8), *left, *right, text_at(290, 800, f"- {number} -")]
        )
    if draws_across and height > 15:
        pages = [sorted(page, key=lambda item: -int(item.split()[9])) for page in pages]
    found = paragraphs(pdf(pages))
    assert " ".join(found) == " ".join(expected)
    assert len(found) == len(expected) or draws_across


def test_a_footnote_does_not_interrupt_its_paragraph():
    lines = wrapped([text := " ".join(story(1, 4))], 80)
    first = [*column(60, 100, ["A title"], 16), *column(60, 130, lines[:3]), text_at(60, 700, "1 A note on this.", 7)]
    assert paragraphs(pdf([first, column(60, 100, lines[3:])])) == ["A title", text, "1 A note on this."]


def test_a_picture_book_is_no_scan():
    captions = [f"{line.partition(',')[0]}." for line in story(3)]
    assert paragraphs(pdf([[PICTURE, text_at(60, 760, caption)] for caption in captions])) == captions


def test_a_turned_page_is_read_and_a_stamp_in_the_margin_is_not():
    lines = wrapped(story(2, 1), 60)[:-1]
    turned = [text_at(100 + 12 * number, 700, line, turn="0 1 -1 0") for number, line in enumerate(lines)]
    assert paragraphs(pdf([[*turned, text_at(300, 30, "Downloaded today")]])) == story(2, 1)


def test_a_syllable_of_several_glyphs_is_read_once_and_in_its_place():
    syllable = glyphs_at(65, 100, "e", "ẹ̀").replace(b"EMC", glyphs_at(71, 100, ".") + b"EMC")
    page = [glyphs_at(60, 100, "b"), syllable, glyphs_at(70, 100, "re"), glyphs_at(85, 100, "ogun")]
    assert paragraphs(pdf([page], *font_of({"b": "b"}))) == ["bẹ̀re ogun"]


def test_letters_from_a_second_font_fill_their_gaps():
    first = [glyphs_at(x, 100, codes) for x, codes in ((60, "k"), (70, "n men"), (100, "n"))]
    late = [glyphs_at(65, 100, "O"), glyphs_at(95, 100, "A")]
    font = font_of({"O": "ө", "A": "ә"} | dict(zip("knme", "кнме", strict=True)))
    assert paragraphs(pdf([[*first, *late]], *font)) == ["көн менән"]


def test_right_to_left_text_keeps_its_ligatures_numbers_and_brackets():
    font = font_of({"s": "س", "l": "لا", "m": "م", "k": "ـ", "[": ")", "]": "("})
    assert paragraphs(pdf([[glyphs_at(60, 100, ".[mls] 12.5 mlks")]], *font)) == ["سلام 12.5 (سلام)."]


def test_a_run_in_the_other_direction_keeps_its_own_order():
    shown = list("ג new 802.11n בא")
    assert "".join(shown[place] for place in in_reading_order(shown, True)) == "אב new 802.11n ג"
    shown = list("say ג 12 בא now")
    assert "".join(shown[place] for place in in_reading_order(shown, False)) == "say אב 12 ג now"


def test_vowels_in_the_order_of_their_glyphs_are_illegible():
    assert is_legible("यह किताब किसी दिन लिखी गई")
    assert not is_legible("यह िकताब िकसी िदन िलखी गई")


@pytest.mark.parametrize(
    ("lines", "elsewhere", "joined"),
    [
        (["a typeset-", "ter"], "", "a typesetter"),
        (["a well-", "known man"], "so well-known", "a well-known man"),
        (["a typeset-", "ter"], "- Yes - he said - no", "a typesetter"),
        (["Nord-", "Salten"], "", "Nord-Salten"),
        (["OSL-", "OVA"], "", "OSLOVA"),
        (["farma- ".strip(), "og ferða"], "barna- og ung", "farma- og ferða"),
        (["anak-", "anak"], "", "anak-anak"),
        (["COVID-", "19"], "", "COVID-19"),
        (["ìrìn-", "àjò"], "lílọ-bíbọ̀ ilé-ìwé", "ìrìn-àjò"),
        (["from -", "to"], "", "from - to"),
        (["日本語の", "文章"], "", "日本語の文章"),
    ],
)
def test_lines_are_joined_as_the_document_spells(lines, elsewhere, joined):
    assert Spellings([*lines, elsewhere or "."]).join(lines) == joined


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (pdf([[PICTURE], [PICTURE, text_at(60, 800, "Scanned with an app")]]), "pdf_scan"),
        (pdf([column(60, 100, story(1))], trailer=LOCK), "pdf_locked"),
        (story_pdf(1)[:-200], "pdf_damaged"),
        (b"%PDF-1.4 nothing %%EOF", "pdf_damaged"),
        (pdf([column(60, 100, wrapped(story(1), 60))], NAMELESS), "pdf_broken_font"),
        (pdf([column(60, 100, wrapped(story(1), 60))], HELVETICA.replace(b"Helvetica", b"Preeti")), "pdf_broken_font"),
        (pdf([[]] * 3001), "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_has_its_reason(content, reason):
    with pytest.raises(Unreadable, match=reason):
        pdf_text(content)


def test_a_pdf_gives_the_same_text_in_a_warc_and_in_a_folder(tmp_path, in_process, capsys):
    from longtail.cli.summaries import show_dataset

    contents = {"application/pdf": story_pdf(1), "application/octet-stream": story_pdf(2), "x/y": story_pdf(3)}
    contents |= {"application/x-pdf": story_pdf(4)[:-200], "image/png": b"\x89PNG"}
    records = [
        response_record(f"https://a.example/{kind}", body, f"Content-Type: {kind}") for kind, body in contents.items()
    ]
    manifest = longtail.build(write_warc(tmp_path / "a.warc.gz", records + story_pages([9])), tmp_path / "out")
    assert (manifest.counts.pages, manifest.counts.removed) == (4, {"pdf_damaged": 1})
    show_dataset("out", manifest)
    assert "image/png" in capsys.readouterr().out
    (tmp_path / "in").mkdir()
    for seed in (1, 2):
        (tmp_path / f"in/{seed}.PDF").write_bytes(story_pdf(seed))
    loose = pq.read_table(longtail.extract(tmp_path / "in", tmp_path / "texts").files)
    assert loose["url"].to_pylist() == ["file:///1.PDF", "file:///2.PDF"]
    assert loose["text"].to_pylist() == ["\n".join(story(seed)) for seed in (1, 2)]
    assert set(loose["text"].to_pylist()) < {row["text"] for row in rows_of(tmp_path / "out")}


def numbered_font(name_of):
    """Its codes are those of ASCII plus 100, so only the names of its glyphs tell the letters."""
    names = b"".join(name_of(code) for code in range(32, 127))
    font = b"<</Type/Font/Subtype/Type1/BaseFont/X/FirstChar 132/Widths[%s]/Encoding<</Differences[132%s]>>>>"
    return font % (b"500 " * 95, names)


@pytest.mark.parametrize(
    ("name_of", "is_read"),
    [
        (lambda code: b"/G%d" % code, True),
        (lambda code: b"/G%02X" % code, True),
        (lambda code: b"/G%d" % (code - 29), False),
    ],
    ids=["decimal", "hexadecimal", "by their place in the font"],
)
def test_glyphs_that_are_named_by_their_letters_numbers_are_read(name_of, is_read):
    line = "Sami newspapers were printed this way."
    page = [b"BT /F 10 Tf 60 700 Td <%s> Tj ET" % bytes(ord(letter) + 100 for letter in line).hex().encode()]
    if is_read:
        assert pdf_text(pdf([page], numbered_font(name_of))) == line
    else:
        with pytest.raises(Unreadable, match="pdf_broken_font"):
            pdf_text(pdf([page], numbered_font(name_of)))


@pytest.mark.parametrize("stale", [b"1 0 obj null", b"2 0 obj <</Type/Pages/Kids[7 0 R]/Count 1>>"])
def test_a_second_reading_that_is_worse_is_dropped(stale):
    """Once glyphs are renamed, PDFium looks for the objects itself, and may take one that is no longer in use."""
    names = b"".join(b"/G%d" % code for code in range(32, 127))
    font = HELVETICA.replace(b"/WinAnsiEncoding", b"<</Differences[132%s]>>" % names)
    pages = [column(60, 100, wrapped(story(1), 90)), [b"BT /F 20 Tf 60 400 Td <c5c9cdc584c5c9cd> Tj ET"]]
    assert paragraphs(pdf(pages, font, letters=b"null\nendobj\n" + stale)) == story(1)


def test_entries_of_contents_and_items_of_a_list_are_lines_and_a_rule_is_none():
    contents = ["The first chapter .......... 3", "The other chapter ........ 12"]
    items = ["- singing in groups of four", "- piano with your own teacher"]
    page = [*column(60, 200, contents), *column(60, 300, items), text_at(60, 400, "-" * 40)]
    assert paragraphs(pdf([page])) == ["The first chapter … 3", "The other chapter … 12", *items]
