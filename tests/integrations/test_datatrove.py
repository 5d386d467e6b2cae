import json

import pytest

pytest.importorskip("datatrove")

from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

from longtail.corpus.sample import render_page
from longtail.errors import UsageError
from longtail.integrations.datatrove import (
    LongtailExtractor,
    LongtailLanguageFilter,
    LongtailLineFilter,
    LongtailReader,
)
from tests.published import document, publish

SORBIAN = [
    "Přichodnu sobotu swjeći naša wjes swój tradicionalny lětni swjedźeń na łuce při haće.",
    "Dźěći z pěstowarnje spěwaja serbske ludowe pěsnje a pokazaja nowu reju.",
]
ENGLISH = "The ferry to the island leaves at seven in the morning, and the crossing takes a little under two hours."
JUNK = "Copyright © 2026 Example Ltd. All rights reserved. | Privacy Policy | Terms of Use"


def run(folder, *steps, **how):
    pipeline = [*steps, JsonlWriter(str(folder / "kept"), compression=None)]
    LocalPipelineExecutor(pipeline, logging_dir=str(folder / "logs"), **how).run()
    return written(folder / "kept")


def written(folder):
    return [json.loads(line) for path in sorted(folder.glob("*.jsonl")) for line in path.read_bytes().splitlines()]


def test_a_pipeline_of_our_steps_in_datatroves_worker_processes(tmp_path):
    pages = {
        "sorbian": render_page("Wjesny swjedźeń", SORBIAN, '<meta charset="iso-8859-2">'),
        "english": render_page("The ferry", [ENGLISH]),
        "opted out": render_page("Wjesny swjedźeń", SORBIAN, '<meta name="robots" content="noai">'),
        "empty": "<html></html>",
    }
    (tmp_path / "in").mkdir()
    for number, (name, html) in enumerate(pages.items()):
        (tmp_path / f"in/{number}.jsonl").write_text(json.dumps({"id": name, "text": html}))
    (kept,) = run(
        tmp_path,
        JsonlReader(str(tmp_path / "in")),
        LongtailExtractor(JsonlWriter(str(tmp_path / "unread"), compression=None)),
        LongtailLanguageFilter(languages="hsb"),
        LongtailLineFilter(),
        tasks=2,
        workers=2,
    )
    assert (kept["id"], kept["metadata"]["language"]) == ("sorbian", "hsb_Latn")
    assert kept["text"].endswith("\n".join(SORBIAN))
    assert "cookies" not in kept["text"]
    assert len(kept["metadata"]["line_quality"]) == len(kept["text"].split("\n"))
    unread = {
        row["id"]: (row["metadata"]["filter_reason"], row.get("text", "")) for row in written(tmp_path / "unread")
    }
    assert unread == {"opted out": ("noai", ""), "empty": ("no_text", "")}


def test_tasks_read_each_document_once(tmp_path):
    for batch in range(3):
        publish(tmp_path / "data", [document("https://a.example/", f"Satz {batch}"), document(None, "x", "hsb_Latn")])
    rows = run(tmp_path, LongtailReader(tmp_path / "data", languages="de"), tasks=2, workers=1)
    assert sorted(row["text"] for row in rows) == ["Satz 0", "Satz 1", "Satz 2"]
    assert rows[0]["metadata"]["url"] == "https://a.example/"
    assert rows[0]["metadata"]["date"] == "2026-01-15T12:00:00+00:00"


def test_the_line_filter_keeps_per_line_metadata_in_step():
    mixed = Document(f"{JUNK}\n{ENGLISH}", "mixed", metadata={"line_languages": [["und_Latn"], ["eng_Latn"]]})
    (kept,) = LongtailLineFilter().run([Document("", "empty"), mixed, Document(JUNK, "junk")])
    assert (kept.text, kept.metadata["line_languages"]) == (ENGLISH, [["eng_Latn"]])
    assert kept.metadata["line_categories"] == ["clean"]


def test_the_language_filter_only_labels_by_default():
    documents = [Document("", "empty"), Document(ENGLISH + "\ud800", "a"), Document("\n".join(SORBIAN), "b")]
    assert [doc.metadata["language"] for doc in LongtailLanguageFilter().run(documents)] == ["eng_Latn", "hsb_Latn"]
    assert list(LongtailLanguageFilter().run(documents[:1])) == list(LongtailLineFilter().run(documents[:1])) == []


def test_wrong_settings_are_refused_before_the_pipeline_runs():
    with pytest.raises(UsageError, match="did you mean languages"):
        LongtailLanguageFilter(language="hsb")
