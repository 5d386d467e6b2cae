from hypothesis import given
from hypothesis import strategies as st

from longtail.filters.language.skim import skim

LINE = "A line that is long enough to stand alone."


def lines(page, is_html=True):
    return [line.strip() for line in skim(page.encode(), is_html).decode().split("\n") if line.strip()]


def test_only_visible_text_is_sampled():
    page = f"<STYLE>p {{}}</STYLE><script>if (a<b) '</p>'</script><!-- a > b --><li>Home<li>News<p>{LINE}</p>"
    assert lines(page.replace("long", "<b>lo</b>ng")) == [LINE, "Home News"]


def test_every_long_line_gives_a_snippet():
    found = lines("\n".join(f"{number} {'слово ' * 40}" for number in range(50)), is_html=False)
    assert [line.split()[0] for line in found] == [str(number) for number in range(50)]
    assert max(map(len, found)) <= 48


@given(
    st.lists(st.sampled_from(["<", ">", "</", "<p>", "<!--", "-->", "<script", "</script>", "&", "é", "x" * 50, " "]))
)
def test_any_markup_gives_text_from_the_page(pieces):
    assert set(skim("".join(pieces).encode(), True).decode()) <= {*"".join(pieces), " ", "\n"}
