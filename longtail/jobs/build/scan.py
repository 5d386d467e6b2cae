"""The one pass over the HTML: read, extract and mask, and then the stages that tag. Decisions come later."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate

import pyarrow as pa

from longtail.corpus import extraction
from longtail.corpus.blocklist import Blocklist, read_blocklist
from longtail.corpus.pages import Page
from longtail.corpus.planning import Output, Read, read_inputs
from longtail.corpus.preselect import preselect
from longtail.corpus.readers.base import Piece
from longtail.corpus.schemas import SCANNED, conform
from longtail.corpus.sources import Input
from longtail.corpus.texts import extract_texts, page_batches
from longtail.engines import Work
from longtail.filters.language import labels, load_identifier
from longtail.filters.quality import lines as line_quality
from longtail.filters.quality.pages import model as page_model
from longtail.filters.quality.pages.shape import describe_shapes
from longtail.filters.quality.pages.trades import TERMS
from longtail.filters.quality.translation.sites import VERSIONS, list_versions
from longtail.filters.stages import Stage, apply_stages
from longtail.filters.stages.builtin import IdentifyLanguages, ScoreLines
from longtail.filters.stages.pages import DescribePages
from longtail.filters.takedowns import withhold
from longtail.kernels import compile_in_turns
from longtail.settings.build import ScanSettings
from longtail.settings.language import LanguageSettings
from longtail.settings.quality import LineScoreSettings
from longtail.storage import files, scratch

STEP = "scan"

_blocked_domains = lru_cache(maxsize=1)(Blocklist.load)  # once in each worker


def tagging_stages(settings: ScanSettings) -> list[Stage]:
    languages = settings.only(LanguageSettings)
    return [IdentifyLanguages(languages), ScoreLines(settings.only(LineScoreSettings)), DescribePages(languages)]


def scan_versions(settings: ScanSettings) -> dict[str, str]:
    """All that a scan depends on besides its input, settings and code."""
    versions = labels.version(settings.only(LanguageSettings)) | {
        "extractor": extraction.version(settings.extractor),
        "line_quality": line_quality.version(settings.only(LineScoreSettings)),
        "page_quality": page_model.version(),
    }
    if settings.blocklist:
        versions["blocklist"] = read_blocklist(settings.blocklist).version
    return versions


def scan_inputs(
    work: Work, inputs: Sequence[Input], settings: ScanSettings, models: dict[str, str], takedowns: list[str]
) -> Read:
    versions = {name: version for name, version in models.items() if not name.startswith(("stage ", "review"))}
    settings = settings.only(ScanSettings)
    if settings.blocklist:
        hashes = read_blocklist(settings.blocklist).save(f"{work.folder}/blocklist")
        settings = settings.model_copy(update={"blocklist": hashes})
    return read_inputs(work, STEP, scan, inputs, settings, versions, takedowns, gpu=line_quality.wants_gpu(settings))


def free_scans(work: Work, scans: Sequence[Output], most_bytes: float) -> None:
    """Scans serve other thresholds and annotation, so as many stay as there is room for, the earlier ones first."""
    present, new = files.find(f"{work.folder}/{STEP}"), {scan.path for scan in scans}
    paths = sorted((path for path in present if path.endswith(".parquet")), key=new.__contains__)
    sizes = accumulate(present[path] for path in paths)
    surplus = {path.removesuffix(".parquet") for path, size in zip(paths, sizes, strict=True) if size > most_bytes}
    if surplus:  # with their receipts
        files.filesystem(work.folder).rm([path for path in present if path.rpartition(".")[0] in surplus])


def scan(
    pieces: list[Piece], settings: ScanSettings, versions: dict[str, str], takedowns: list[str], out: str
) -> Output:
    output, site_versions = Output(f"{out}.parquet"), set[tuple[int, str]]()
    blocked = _blocked_domains(settings.blocklist) if settings.blocklist else ()
    with files.parquet_writer(output.path, SCANNED) as writer:
        for pages in page_batches(pieces, output.readings):
            site_versions |= list_versions(page.url for page in pages)
            likely = preselect(pages, settings.only(LanguageSettings))
            if any(page.is_html for page in likely):
                _warm_up(settings)
            texts = withhold(extract_texts(likely, settings.extractor, settings.mask, blocked), takedowns)
            rows = pa.concat_tables(conform(rows, SCANNED) for rows in apply_stages(tagging_stages(settings), texts))
            if len(rows):  # with `languages`, most batches have none
                writer.write_table(rows)
            output.rows += len(rows)
            output.pages += rows["parent_id"].null_count
    listed = [{"site": site, "language": language} for site, language in sorted(site_versions)]
    scratch.write_table(versions_path(output.path), pa.Table.from_pylist(listed, VERSIONS))
    return output


def versions_path(scan_path: str) -> str:
    """Where a scan lists the languages in its pages' addresses. Pages in unwanted languages count too."""
    return f"{scan_path.removesuffix('.parquet')}.versions"


@cache
def _warm_up(settings: ScanSettings) -> None:
    """After an install, the workers share out the compiling, which about halves the wait."""
    lines = pa.array([["Witaj, luby swěto!"]])
    compile_in_turns(
        partial(extraction.extract_pages, [Page(None, None, 0, "<p>swět".encode(), is_html=True)], "longtail"),
        partial(load_identifier(settings.only(LanguageSettings)).tag_documents, lines),
        partial(line_quality.score_lines, lines, settings.only(LineScoreSettings)),
        partial(describe_shapes, lines.flatten()),
        partial(TERMS.find, lines.flatten()),
    )
