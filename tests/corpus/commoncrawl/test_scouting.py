import pytest

import longtail
from longtail.corpus.sample import response_record
from longtail.errors import UsageError, WorkLeft
from tests.crawls import contents, page, rows_of, story_pages
from tests.language_samples import GERMAN, UPPER_SORBIAN
from tests.pdfs import story_pdf
from tests.servers import Mirror, write_crawl

CRAWL = "CC-MAIN-2026-04"


@pytest.fixture
def mirror(tmp_path, in_process, monkeypatch):
    monkeypatch.setattr("longtail.corpus.readers.selected.MOST_GAP_BYTES", 0)
    link = '<link rel="alternate" hreflang="de" href="https://b.example/anders">'
    sorbian = [page("https://a.example/hsb/1", UPPER_SORBIAN[:2]), page("https://b.example/2", UPPER_SORBIAN[2:], link)]
    names = ("a.example/de/1", "b.example/anders", "b.example/other")
    german = [page(f"https://{name}", GERMAN[2 * n : 2 * n + 2]) for n, name in enumerate(names)]
    pdfs = [
        response_record(f"https://{host}/a.pdf", story_pdf(1), "Content-Type: application/pdf")
        for host in ("a.example", "site1.example")
    ]
    archives = [[*story_pages(range(9)), sorbian[0]], [sorbian[1], *story_pages(range(9, 20))], german + pdfs]
    write_crawl(tmp_path / "mirror", CRAWL, archives, wet=True)
    with Mirror(tmp_path / "mirror") as server:
        yield server


def scout(mirror, out, job=longtail.build, **settings):
    return job(CRAWL, out, mirror=mirror.url, range_rate=1e6, **{"scout": True, "languages": "hsb"} | settings)


def test_the_rows_are_those_of_a_whole_read(mirror, tmp_path):
    manifest = scout(mirror, out := tmp_path / "out")
    assert all(span for name, span in mirror.requests if name.endswith(".warc.gz"))
    assert manifest.counts.pages == 3  # and a PDF of one of their hosts
    before, mirror.requests = contents(out), []
    scout(mirror, out)
    assert contents(out) == before
    assert all(name.endswith(".paths.gz") for name, _ in mirror.requests)
    scout(mirror, tmp_path / "whole", scout=False)
    assert rows_of(out) == rows_of(tmp_path / "whole")
    assert len(rows_of(out)) == 2


def test_translations_are_fetched_by_their_links_and_addresses(mirror, tmp_path, monkeypatch):
    monkeypatch.setattr("longtail.jobs.mine.check_ready", lambda settings: None)
    monkeypatch.setattr("longtail.jobs.mine.mine_documents", lambda *_: {"files": [], "pairs": 0, "notes": []})
    scout(mirror, tmp_path / "out", mine="hsb:de")
    german = {row["url"] for row in rows_of(tmp_path / "out") if row["language"] == "deu_Latn"}
    assert german == {"https://a.example/de/1", "https://b.example/anders"}


def test_an_unreachable_wet_file_is_left_for_a_rerun(mirror, tmp_path):
    (path := next(mirror.folder.rglob("1.warc.wet.gz"))).rename(tmp_path / "away")
    with pytest.raises(WorkLeft, match=path.name):
        scout(mirror, out := tmp_path / "out")
    assert len(rows_of(out)) == 1
    (tmp_path / "away").rename(path)
    manifest = scout(mirror, out)
    assert (len(rows_of(out)), manifest.counts.pages, manifest.failed_inputs) == (2, 3, {})


def test_a_dry_run_gives_both_ways(mirror, tmp_path, capsys, monkeypatch):
    from longtail.cli.operations import show_estimate

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # as in a container
    show_estimate(found := scout(mirror, tmp_path / "out", longtail.estimate))
    assert (found.pages, found.whole_read.pages, found.whole_read.range_requests) == (2, 27, 0)
    assert min(found.range_requests, found.download_hours, found.whole_read.download_hours) > 0
    assert "Whole read" in (shown := capsys.readouterr().out)
    assert "Hours on 1 core" in shown


def test_a_language_that_is_not_there_gives_an_empty_dataset(mirror, tmp_path):
    assert scout(mirror, tmp_path / "out", languages="cym").counts.pages == 0


@pytest.mark.parametrize(("settings", "message"), [({"languages": ()}, "name them"), ({"tlds": "de"}, "leave out")])
def test_wrong_use(mirror, tmp_path, settings, message):
    with pytest.raises(UsageError, match=message):
        scout(mirror, tmp_path / "out", **settings)
