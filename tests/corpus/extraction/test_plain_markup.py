import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.corpus.extraction.blocks import cut
from longtail.corpus.extraction.joining import join
from longtail.corpus.extraction.parsing import parse

COMMON = ["div", "p", "ul", "li", "span", "a href=x", "b", "section class=sidebar", "h2"]
RARE = [
    "p style=white-space:pre",
    "h3", "dl", "dd", "dt", "i", "em", "font", "nobr", "button", "form", "table", "tbody", "tr", "td", "caption", "col",
    "select", "option", "svg", "math", "title", "template", "pre", "noscript", "object", "ruby", "rt", "rb", "legend",
    "label", "img", "br", "hr", "image", "body", "x-y", "x&amp;y", "x&#32;y", "x<y",
]  # fmt: skip
TEXTS = ["", " ", "\n", "word", "two words", "&eacute;", "&amp", "&lt;p&gt;", "1 > 0", "a\r\nb", "a\rb", "a\0b"]
TEXTS += ["\xa0", "«é»", "<!--AAAAAAZAAAAA-->", "&lt;!--", "<script type=math/tex>a<b</script>"]
FORMS = ["<{tag}>{content}</{name}>"] * 12 + ["<{tag}>{content}", "{content}</{name}>", "<{tag}/>{content}"]


def elements(contents):
    def write(form, tag, content):
        return form.format(tag=tag, name=tag.split()[0], content="".join(content))

    return st.builds(write, st.sampled_from(FORMS), st.sampled_from(COMMON * 8 + RARE), st.lists(contents, max_size=4))


def read(html, every_element):
    page = cut(parse(html.encode(), every_element=every_element))
    return (
        page.text.tobytes(),
        page.blocks.tolist(),
        page.elements[["tag", "hints", "parent", "first", "last"]].tolist(),
    )


@given(elements(elements(st.recursive(st.sampled_from(TEXTS), elements, max_leaves=12))))
def test_a_page_reads_as_if_the_parser_had_seen_every_tag(html):
    assert read(f"<div>{html}</div>", every_element=False) == read(f"<div>{html}</div>", every_element=True)


@pytest.mark.parametrize(
    ("html", "left_to_the_parser"),
    [
        ("<nav><ul><li><a href=a><svg><path/></svg>one</a><br/></li><li>two</li></ul></nav>", "nav"),
        ("<div><p>one<div><b>two</b></div></p></div>", "div p div p"),
        ("<table><tr><td><p>one</p></td></tr></table>", "table tbody tr td"),
        ("<a href=a>open<div><a href=b>closes it</a></div>", "a div a a"),
        ("<a href=a><table><tr><td></a></td></tr></table><p><a href=b>closes it</a></p>", "a table tbody tr td p a a"),
    ],
)
def test_only_what_may_need_mending_is_left_to_the_parser(html, left_to_the_parser):
    assert [node.tag for node in parse(html.encode()).css("body *")] == left_to_the_parser.split()


@pytest.mark.parametrize(
    "forged", ["<!--{}-->", "<x<!--{}-->", "<b title='<!--{}-->'>", "<meta name='<!--{}-->'>", "<?<!--{}-->"]
)
def test_a_page_cannot_forge_a_comment_of_ours(forged):
    page = cut(parse(f"<p>one</p>{forged.format('AAAAAA``````')}<p>two</p>".encode()))
    assert join(page, np.arange(len(page.blocks))).split() == ["one", "two"]


def test_a_bracket_in_a_name_starts_no_tag():
    page = cut(parse(b"<p>one <b<i>two</b<i></p><p>three</p>"))
    assert join(page, np.arange(len(page.blocks))).split() == ["one", "two", "three"]


def test_the_images_of_a_drawing_do_not_nest():
    assert [node.tag for node in parse(b"<svg><image/><image/></svg>").css("svg > *")] == ["image", "image"]
