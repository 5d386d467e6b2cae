"""What the report costs: for a built dataset, and for one of 500 languages made from its largest.

Usage: python benchmarks/report.py DATASET [PAGE_OF_500_LANGUAGES.html]
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from longtail.dataset.folder import read_manifest
from longtail.filters.language.labels import active_models
from longtail.storage import files


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{name:<44}{time.process_time() - start:.3f} s of CPU")


def main(dataset: str, page: str | None = None) -> None:
    folder = files.locate(dataset)
    manifest = read_manifest(folder)
    tables = [files.read_table([f"{folder}/{name}"]) for name in manifest.files("documents")]
    # A build has done these by the time it publishes.
    labels = list(dict.fromkeys(column.label for column in active_models(None)[0].columns))
    tables[0]["language_score"].to_numpy()

    with timed(f"Import, survey {sum(map(len, tables)):,} documents, render"):
        from longtail.dataset.report.page import render
        from longtail.reporting import measure, survey

        surveyed = survey.total(map(measure.measure_documents, tables))
        render(manifest, surveyed, "")

    stored = survey.total(map(survey.load, files.find(f"{folder}/{survey.FOLDER}")))
    largest = max(stored.languages.values(), key=lambda profile: profile.rows)
    with timed("Render 500 languages"):
        html = render(manifest, survey.Survey(dict.fromkeys(labels[:500], largest)), "").encode()
    print(f"That page has {len(html) / 1e6:.1f} MB")
    if page:
        Path(page).write_bytes(html)


if __name__ == "__main__":
    main(*sys.argv[1:])
