import json

import pyarrow.parquet as pq
import pytest

import longtail
from longtail.errors import UsageError
from tests.published import document, publish
from tests.tiny_models import moods, table

GLAD, AFRAID = "we saw a happy tree", "the scared house"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    longtail.classifier.train(table(folder / "train.csv", moods(40)), folder / "mood", encoders="")
    return folder / "mood"


@pytest.fixture
def dataset(tmp_path):
    documents = [
        document("https://a.example/", AFRAID),
        document("https://b.example/", f"{GLAD}\n{AFRAID}\nhappy road", quality=[1, 1, 0.2]),
        document("https://c.example/", GLAD, "hsb_Latn"),
    ]
    publish(tmp_path / "set", documents)
    return tmp_path / "set"


def texts(dataset, **settings):
    return [row["text"] for row in longtail.read(dataset, **settings)]


def test_tags_lie_beside_the_documents_and_filter_lines(model, dataset, tmp_path, in_process, monkeypatch):
    monkeypatch.setattr("longtail.jobs.classifier.tagging.DOCUMENTS_A_TASK", 1)
    before = {path: path.read_bytes() for path in dataset.rglob("*.*")}
    assert longtail.classifier.tag(model, dataset) == 3
    assert before == {path: path.read_bytes() for path in before}
    joy, fear = {"fear": 0, "joy": 1}, {"fear": 1, "joy": 0}
    assert pq.read_table(dataset / "tags/mood")["mood_levels"].to_pylist() == [[fear], [joy, fear, joy], [joy]]
    assert texts(dataset, keep_tags="mood:FEAR") == [AFRAID, AFRAID]
    assert texts(dataset, drop_tags="mood:fear", min_line_quality=0.5) == [GLAD, GLAD]
    longtail.export(dataset, tmp_path / "out", languages="de", drop_tags="mood:fear", dev_share=0, test_share=0)
    row = json.loads((tmp_path / "out/deu_Latn/train-00000.jsonl").read_text())
    assert (row["text"], row["mood_levels"], len(row["line_quality"])) == (f"{GLAD}\nhappy road", [joy, joy], 2)
    assert row["mood_scores"][0]["joy"] > 0.9


def test_a_refresh_is_refused_until_it_is_tagged(model, dataset, in_process):
    longtail.classifier.tag(model, dataset)
    publish(dataset, [document("https://d.example/", f"{AFRAID}\nso happy")])
    with pytest.raises(UsageError, match=r"deu_Latn/1\.parquet has no tags named mood"):
        longtail.read(dataset, drop_tags="mood:fear")
    assert longtail.classifier.tag(model, dataset) == 1
    assert "so happy" in texts(dataset, drop_tags="mood:fear")


def test_tags_follow_their_documents_through_a_takedown(model, dataset, in_process):
    longtail.classifier.tag(model, dataset)
    longtail.takedown(dataset, "a.example")
    assert pq.read_table(dataset / "tags/mood").num_rows == 2
    assert texts(dataset, keep_tags="mood:fear") == [AFRAID]
    assert [len(row["mood_scores"]) for row in longtail.read(dataset, tags="mood")] == [3, 1]


def test_wrong_use(model, dataset, tmp_path, in_process):
    longtail.classifier.tag(model, dataset)
    for wanted, message in [("mood:anger", "among fear, joy"), ("mode:joy", "no tags named mode"), ("joy", "NAME:")]:
        with pytest.raises(UsageError, match=message):
            longtail.read(dataset, keep_tags=wanted)
    longtail.classifier.train(table(tmp_path / "train.csv", moods(20)), tmp_path / "mood", encoders="")
    with pytest.raises(UsageError, match="another classifier's"):
        longtail.classifier.tag(tmp_path / "mood", dataset)
    with pytest.raises(UsageError, match="name cannot be"):
        longtail.classifier.tag(model, dataset, name="../documents")


@pytest.mark.cluster
def test_ray_tags_as_the_local_engine_does(model, dataset):
    for engine in ("local", "ray"):
        longtail.classifier.tag(model, dataset, name=engine, engine=engine, workers=1)
    local, ray = (pq.read_table(dataset / "tags" / engine).columns for engine in ("local", "ray"))
    assert local == ray
