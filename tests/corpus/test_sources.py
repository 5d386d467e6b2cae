import gzip

import pytest

from longtail.corpus.blocklist import read_domains
from longtail.corpus.sources import find_inputs, public_name
from longtail.errors import UsageError
from longtail.filters.hosts import is_listed
from longtail.settings.sources import SourceSettings

NAMES = [f"crawl-data/CC-MAIN-2026-01/segments/1/warc/{number}.warc.gz" for number in range(3)]


@pytest.fixture
def mirror(tmp_path):
    for name in [*NAMES, "README.md", "a.warc.gz.cdx", "out/documents/a.parquet"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "crawl-data/CC-MAIN-2026-01/warc.paths.gz").write_bytes(gzip.compress("\r\n".join(NAMES).encode()))
    return tmp_path


def sources_of(mirror, source, /, **settings):
    return [entry.source for entry in find_inputs(source, SourceSettings(**settings), f"{mirror}/out")]


def test_every_way_to_name_a_crawl_finds_the_same_files(mirror):
    assert sources_of(mirror, mirror) == NAMES
    assert sources_of(mirror, f"{mirror}/**/*.warc.gz") == NAMES
    assert sources_of(mirror, [mirror / name for name in NAMES[::-1] * 2]) == NAMES
    assert sources_of(mirror, mirror / "crawl-data/CC-MAIN-2026-01/warc.paths.gz") == NAMES
    assert sources_of(mirror, "CC-MAIN-2026-01", mirror=mirror, limit=2) == NAMES[:2]


def test_a_source_with_no_files_is_an_error(mirror):
    with pytest.raises(UsageError, match=r"Found no WARC.*missing"):
        sources_of(mirror, [mirror, mirror / "missing"])


def test_credentials_stay_out_of_names():
    assert public_name("https://me:secret@a.org/x.warc.gz?token=secret") == "https://a.org/x.warc.gz"


@pytest.mark.parametrize(
    "content",
    [
        "spam.example\nbücher.example\n",
        "\ufeffSPAM.example\r\n\r\n# a comment\r\n*.xn--bcher-kva.example  # another\r\n",
        'Blocked sites\ndomain;why\nhttps://www.spam.example/page;ads\n"Bücher.example";x\n',
        "127.0.0.1 localhost\n0.0.0.0 spam.example\n0.0.0.0\tbücher.example.\n",
    ],
)
def test_blocklists_as_people_save_them(tmp_path, content):
    (tmp_path / "list.txt").write_text(content, encoding="utf-8")
    assert read_domains(str(tmp_path / "list.txt")) == {"spam.example", "xn--bcher-kva.example"}


def test_a_blocklist_line_without_a_domain_is_named(tmp_path):
    (tmp_path / "list.txt").write_text("spam.example\nwhat is this\n")
    with pytest.raises(UsageError, match="Line 2"):
        read_domains(str(tmp_path / "list.txt"))


def test_a_listed_domain_covers_its_subdomains_only():
    urls = [
        "https://A.Spam.example:80/x",
        "http://spam.example./",
        "https://nospam.example/spam.example",
        "http://[",
        None,
    ]
    assert [is_listed(url, {"spam.example"}) for url in urls] == [True, True, False, False, False]


def test_blocklist_lines_with_several_domains_and_whole_suffixes(tmp_path):
    (tmp_path / "list.txt").write_text("ru\n*.onion\na.example, b.example\nstraße.example 1.5\nwww.gov.uk\n", "utf-8")
    expected = {"ru", "onion", "a.example", "b.example", "xn--strae-oqa.example", "www.gov.uk"}
    assert read_domains(str(tmp_path / "list.txt")) == expected
