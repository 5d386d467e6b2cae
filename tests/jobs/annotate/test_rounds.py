"""From the sample crawl through rounds of annotation to the training commands."""

import csv
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import longtail
from longtail.annotation.labelstudio.projects import result_of, task_of
from longtail.annotation.rounds import Answer, read_round
from longtail.corpus.schemas import PAIRS
from longtail.errors import UsageError
from longtail.settings.annotation import KEY_VARIABLE
from longtail.spans import Span
from tests.llm_server import llm_server
from tests.published import pair

MARKUP = '<script>alert("$text")</script> & ]]>'


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    longtail.demo(folder, mine="", workers=1)
    return folder


def jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def items_of(folder):
    return [item for project in read_round(str(folder)).values() for item in project.items]


def vote(folder, answer, workers=("a", "b")):
    """Write the export of annotators who give `answer(project, item, worker)`."""
    for project in read_round(str(folder)).values():
        tasks = []
        for item in project.items:
            results = {worker: result_of(answer(project, item, worker), item, project.form) for worker in workers}
            annotations = [{"completed_by": worker, "result": result} for worker, result in results.items()]
            tasks.append(task_of(item, project.form) | {"annotations": annotations})
        (folder / project.name / "votes").mkdir(exist_ok=True)
        (folder / project.name / "votes/export.json").write_text(json.dumps(tasks))


def whole_page(project, item, worker):
    return Answer(spans=[Span(0, len(item.shown["text"]), project.name)])


def texts(tmp_path, count=30):
    rows = [{"text": f"{MARKUP} {n}", "url": f"http://h{n % 10}.example/{n}", "note": n} for n in range(count)]
    return write_jsonl(tmp_path / "texts.jsonl", rows)


def test_a_test_set_is_drawn_from_before_the_filters(dataset, tmp_path):
    longtail.annotate.sample(dataset, tmp_path / "all", languages="English")
    longtail.annotate.sample(dataset, tmp_path / "kept", languages="eng", published=True)
    before, kept = ({urlsplit(item.url).hostname for item in items_of(tmp_path / name)} for name in ("all", "kept"))
    assert "cheap.example" in before - kept
    assert not before & {"poems.example", "press.example"}  # they opted out
    with pytest.raises(UsageError, match="holds a round already"):
        longtail.annotate.sample(dataset, tmp_path / "all")


def test_a_page_under_the_threshold_goes_to_its_likeliest_speakers(dataset, tmp_path):
    rows = pq.read_table(next((dataset / "_work/scan").glob("*.parquet")))
    unsure = [label.replace("yor_", "und_") if label else None for label in rows["language"].to_pylist()]
    (tmp_path / "work/scan").mkdir(parents=True)
    rows = rows.set_column(rows.column_names.index("language"), "language", pa.array(unsure))
    pq.write_table(rows, tmp_path / "work/scan/a.parquet", row_group_size=4)
    longtail.annotate.sample(tmp_path / "work", tmp_path / "round", languages="yo")
    assert [item.columns["language"] for item in items_of(tmp_path / "round")] == ["und_Latn"]


def test_without_the_work_folder_the_ways_out_are_named(dataset, tmp_path):
    shutil.copytree(dataset, tmp_path / "dataset", ignore=shutil.ignore_patterns("_work"))
    with pytest.raises(UsageError, match=r"is gone.*--published"):
        longtail.annotate.sample(tmp_path / "dataset", tmp_path / "round")


def test_language_spans_feed_the_language_commands(dataset, tmp_path):
    longtail.annotate.sample(dataset, tmp_path / "round", languages="hsb,de")
    vote(tmp_path / "round", whole_page)
    parts = tmp_path / "parts"
    longtail.annotate.split(tmp_path / "round", parts)
    train, test = jsonl(parts / "train.jsonl"), jsonl(parts / "test.jsonl")
    assert {urlsplit(row["url"]).hostname for row in train} == {"wjes.example"}
    assert {urlsplit(row["url"]).hostname for row in test} == {"kuchnja.example", "radwege.example"}
    seeds = (parts / "train-hsb_Latn.txt").read_text(encoding="utf-8").splitlines()
    assert seeds == [row["text"] for row in train if row["label"] == "hsb_Latn"]
    result = longtail.language.evaluate(parts / "test.jsonl")
    assert (result.lines, result.loose_accuracy) == (len(test), pytest.approx(1, abs=0.3))

    with open(parts / "review.csv", encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    (parts / "review.csv").write_text(f"id;decision\n{first['id']};drop\n")
    for _ in range(2):  # a decision outlives the rerun that applies it
        longtail.annotate.split(tmp_path / "round", parts)
        left = jsonl(parts / "train.jsonl") + jsonl(parts / "test.jsonl")
        assert {row["text"] for row in train + test} - {row["text"] for row in left} == {first["text"]}


def test_split_writes_over_nothing_but_its_own_files(dataset, tmp_path):
    longtail.annotate.sample(dataset, tmp_path / "round", languages="hsb")
    vote(tmp_path / "round", lambda *_: Answer())
    with pytest.raises(UsageError, match="choose an empty --out"):
        longtail.annotate.split(tmp_path / "round", tmp_path)
    assert not longtail.annotate.split(tmp_path / "round", tmp_path / "parts").train


def test_line_labels_feed_quality_train(tmp_path):
    pytest.importorskip("torch")
    lines = ["Home | News | Page {}", "On day {} the children sang in the old church of the village."]
    rows = [{"text": lines[n % 2].format(n), "url": f"http://h{n // 6}.example"} for n in range(120)]
    longtail.annotate.sample(write_jsonl(tmp_path / "a.jsonl", rows), tmp_path / "round", task="quality", size=120)
    vote(
        tmp_path / "round",
        lambda _, item, __: Answer(choices={"label": "navigation" if "|" in item.shown["text"] else "clean"}),
    )
    parts = longtail.annotate.split(tmp_path / "round", tmp_path / "parts")
    assert (parts.train, parts.test) == ({"all": 84}, {"all": 36})
    assert longtail.quality.train(tmp_path / "parts").figures.lines == 36


def test_a_line_comes_with_its_context_and_the_models_guess(dataset, tmp_path):
    longtail.annotate.sample(dataset, tmp_path, task="quality", languages="hsb", size=2, strategy="active", guess=True)
    tasks = json.loads((tmp_path / "hsb_Latn/tasks.json").read_text(encoding="utf-8"))
    pages = ["\n".join(lines) for lines in pq.read_table([*dataset.glob("_work/scan/*.parquet")])["lines"].to_pylist()]
    assert len(tasks) == 2
    for task, item in zip(tasks, items_of(tmp_path), strict=True):
        assert "\n".join([*item.before, task["data"]["text"], *item.after]) in pages
        assert task["predictions"][0]["result"][0]["value"] == {"choices": [item.guess.choices["label"]]}


def test_pairs_are_a_project_for_each_pair_of_languages(tmp_path):
    (tmp_path / "pairs/hsb_Latn-deu_Latn").mkdir(parents=True)
    rows = [
        {"source_id": str(n), "target_id": "t", "source": f"s{n}", "target": f"t{n}", "score": 0.9} for n in range(9)
    ]
    pq.write_table(pa.Table.from_pylist(rows, PAIRS), tmp_path / "pairs/hsb_Latn-deu_Latn/a.parquet", row_group_size=2)
    (budget,) = longtail.annotate.sample(tmp_path, tmp_path / "round", task="pairs", languages="hsb", size=4)
    assert (budget.project, budget.items) == ("hsb_Latn-deu_Latn", 4)
    assert all(item.shown["target"] == f"t{item.columns['source_id']}" for item in items_of(tmp_path / "round"))


def test_active_sampling_prefers_the_pairs_that_scored_low(tmp_path):
    (tmp_path / "pairs/a-b").mkdir(parents=True)
    rows = [pair(f"source {n}", f"target {n}", score=0.999 if n % 10 else 0.5) for n in range(200)]
    pq.write_table(pa.Table.from_pylist(rows, PAIRS), tmp_path / "pairs/a-b/a.parquet")
    longtail.annotate.sample(tmp_path, tmp_path / "round", task="pairs", size=5, strategy="active")
    assert [item.columns["score"] for item in items_of(tmp_path / "round")] == [0.5] * 5


def test_a_language_is_one_choice_however_it_is_named(dataset, tmp_path):
    controls = [{"text": "Dobry dźeń", "label": "hsb"}, {"text": "Guten Tag", "label": "German", "language": "hsb"}]
    path, folder = write_jsonl(tmp_path / "c.jsonl", controls), tmp_path / "round"
    longtail.annotate.sample(dataset, folder, languages="hsb", labels="pl,hsb,de-CH,my dialect", controls=path)
    (project,) = read_round(str(folder)).values()
    assert [label for label in project.form.languages if "_" not in label] == ["de-CH", "my dialect", "und"]
    assert "pol_Latn" in project.form.languages
    assert {item.known.spans[0].label for item in project.items if item.known} == {"hsb_Latn", "deu_Latn"}


def test_a_language_without_items_is_named(dataset, tmp_path, caplog):
    longtail.annotate.sample(dataset, tmp_path, languages="hsb,Yorubba,fj")
    assert "no text in Yorubba, fj" in caplog.text


def test_controls_hide_among_the_tasks_and_fail_the_careless(tmp_path):
    settings = {"task": "classify", "labels": "joy,fear", "multiple": True, "intensity": True}
    controls = write_jsonl(tmp_path / "c.jsonl", [{"text": f"known {n}", "joy": 2, "fear": 0} for n in range(12)])
    folder = tmp_path / "round"
    (budget,) = longtail.annotate.sample(texts(tmp_path), folder, controls=controls, exam=5, price=0.1, **settings)
    assert (budget.items, budget.hosts, budget.controls, budget.annotations) == (30, 10, 12, 126)
    assert budget.cost == pytest.approx(12.6)
    tasks, exam = (json.loads((folder / f"all/{name}.json").read_text()) for name in ("tasks", "exam"))
    assert (len(tasks), len(exam)) == (37, 5)
    assert {(*task, *task["data"]) for task in tasks + exam} == {("data", "item", "text")}

    vote(folder, lambda _, __, worker: Answer(choices={"joy": "0" if worker > "a" else "2", "fear": "0"}), "abc")
    scores = longtail.annotate.score(folder)
    assert [(one.exam, one.flag) for one in scores.annotators] == [(1, ""), (0, "failed"), (0, "failed")]
    assert {figure.scale for figure in scores.agreement} == {"ordinal"}
    assert all(row["text"] == f"{MARKUP} {row['note']}" for row in longtail.annotate.aggregate(folder) if "note" in row)
    longtail.annotate.split(folder, tmp_path / "parts")
    rows = jsonl(tmp_path / "parts/train.jsonl") + jsonl(tmp_path / "parts/test.jsonl")
    assert sorted(rows, key=str) == sorted(
        ({"text": f"{MARKUP} {n}", "joy": "2", "fear": "0"} for n in range(30)), key=str
    )


def test_split_takes_only_the_votes_that_the_form_offers(tmp_path):
    folder, parts = tmp_path / "round", tmp_path / "parts"
    longtail.annotate.sample(texts(tmp_path, 2), folder, task="classify", labels="rude,fine")
    first, second = (item.id for item in items_of(folder))
    votes = [{"item": item, "worker": "ann", "label": "RUDE"} for item in (first, "of another round")]
    longtail.annotate.split([folder, write_jsonl(tmp_path / "v.jsonl", votes)], parts, test_share=0)
    assert [row["label"] for row in jsonl(parts / "train.jsonl")] == ["rude"]
    for vote, message in [("rdue", f"bob voted 'rdue' on item {second}.*rude, fine"), (["rude"], "asks label")]:
        path = write_jsonl(tmp_path / "v.jsonl", [*votes, {"item": second, "worker": "bob", "label": vote}])
        with pytest.raises(UsageError, match=message):
            longtail.annotate.split([folder, path], parts)


@pytest.mark.parametrize(
    ("classes", "given", "expected"), [("1,1.", ["1.", "1"], ["1", "1."]), ("1,0", [True, False], ["0", "1"])]
)
def test_each_class_of_a_form_keeps_its_votes(tmp_path, classes, given, expected):
    folder, parts = tmp_path / "round", tmp_path / "parts"
    longtail.annotate.sample(texts(tmp_path, 2), folder, task="classify", labels=classes)
    votes = [
        {"item": one.id, "worker": "ann", "label": vote} for one, vote in zip(items_of(folder), given, strict=True)
    ]
    longtail.annotate.split([folder, write_jsonl(tmp_path / "v.jsonl", votes)], parts, test_share=0)
    assert sorted(row["label"] for row in jsonl(parts / "train.jsonl")) == expected


def test_a_class_that_no_list_names_is_still_an_answer(tmp_path):
    longtail.annotate.sample(texts(tmp_path, 1), tmp_path / "round", task="classify", labels="joy,fear", multiple=True)
    votes = [{"item": item.id, "worker": "ann", "label": ["Joy"]} for item in items_of(tmp_path / "round")]
    longtail.annotate.split([tmp_path / "round", write_jsonl(tmp_path / "v.jsonl", votes)], tmp_path / "parts")
    assert [(row["joy"], row["fear"]) for row in jsonl(tmp_path / "parts/train.jsonl")] == [("1", "0")]


def test_an_experts_round_gives_controls_with_spans(dataset, tmp_path):
    longtail.annotate.sample(dataset, tmp_path / "pilot", languages="hsb", size=2, overlap=1)
    vote(tmp_path / "pilot", whole_page, ["expert"])
    (budget,) = longtail.annotate.sample(dataset, tmp_path / "round", languages="hsb", controls=tmp_path / "pilot")
    vote(tmp_path / "round", lambda *given: whole_page(*given) if given[2] == "a" else Answer())
    assert budget.controls == 2
    assert [one.accuracy for one in longtail.annotate.score(tmp_path / "round").annotators] == [1, 0]


def test_labels_stay_text_in_the_config(tmp_path):
    labels = ["-1", "007", '<b a="c">&']
    longtail.annotate.sample(texts(tmp_path), tmp_path / "round", task="classify", labels=labels)
    config = ElementTree.parse(tmp_path / "round/all/config.xml")
    assert [choice.get("value") for choice in config.iter("Choice")] == labels
    with pytest.raises(UsageError, match="leave out"):
        longtail.annotate.sample(texts(tmp_path), tmp_path / "other", task="classify", labels="$text,b")


def test_a_models_labels_are_marked_and_never_test_anything(dataset, tmp_path):
    def answer(instructions, prompt):
        assert "Our own rule" in instructions
        lines = json.loads(prompt)["lines"]
        tags = dict.fromkeys(["sexual", "toxic", "non-standard spelling", "boilerplate"], 0)
        return f"```json\n{json.dumps(tags | {'lines': dict.fromkeys(lines, 'HSB_latn')})}```"

    (budget,) = longtail.annotate.sample(dataset, tmp_path / "round", languages="hsb")
    (tmp_path / "round/hsb_Latn/guidelines.html").write_text("<p>Our own rule</p>")
    with llm_server(answer) as server:
        assert longtail.annotate.ask(tmp_path / "round", **server.settings) == {"hsb_Latn": budget.items}
    assert {row["flag"] for row in longtail.annotate.aggregate(tmp_path / "round")} == {"one_vote model_only"}
    assert [(one.worker, one.flag) for one in longtail.annotate.score(tmp_path / "round").annotators] == [
        ("model:tiny", "model")
    ]
    assert not longtail.annotate.split(tmp_path / "round", tmp_path / "parts").test
    assert {(row["label"], row["model_labelled"]) for row in jsonl(tmp_path / "parts/train.jsonl")} == {
        ("hsb_Latn", True)
    }
    with llm_server(lambda *_: '{"toxic": "perhaps"}') as server, pytest.raises(UsageError, match="no usable answer"):
        longtail.annotate.ask(tmp_path / "round", **server.settings | {"llm_model": "weak"})


class Studio(BaseHTTPRequestHandler):
    """As much of Label Studio's API as one project needs. User 1 calls everything `x`."""

    def answer(self):
        path, project, status = urlsplit(self.path).path.removeprefix("/api/"), self.server.project, 200
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        if path == "token/refresh/":
            status, reply = (200, {"access": "brief"}) if body == {"refresh": "a.b.c"} else (401, {})
        elif self.headers["Authorization"] != "Bearer brief":
            status, reply = 401, {}
        elif path == "users/":
            reply = [{"id": 1, "email": "one@example.org"}]
        elif path.endswith("export"):
            result = [{"from_name": "label", "value": {"choices": ["x"]}}]
            reply = [task | {"annotations": [{"completed_by": 1, "result": result}]} for task in project["tasks"]]
        elif path.endswith("import"):
            project.update(tasks=project.get("tasks", []) + body, task_number=len(body))
            reply = {}
        else:
            project.update(body and body | {"id": 1, "created_at": "today"})
            reply = {"results": [project] if project else []} if self.command == "GET" else project
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


def test_a_round_goes_to_the_server_once_and_comes_back(tmp_path, monkeypatch):
    folder = tmp_path / "round"
    longtail.annotate.sample(texts(tmp_path, 4), folder, task="classify", labels="x,y", overlap=2)
    with HTTPServer(("127.0.0.1", 0), Studio) as studio:
        studio.project, server = {}, f"http://127.0.0.1:{studio.server_port}"
        threading.Thread(target=studio.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(KEY_VARIABLE, "a.b.wrong")
        with pytest.raises(UsageError, match="refused access"):
            longtail.annotate.upload(folder, server=server)
        monkeypatch.setenv(KEY_VARIABLE, "a.b.c")
        for guidelines in ("first", "second"):
            (folder / "all/guidelines.html").write_text(guidelines)
            assert longtail.annotate.upload(folder, server=server) == {"all classify": f"{server}/projects/1"}
            assert longtail.annotate.download(folder, server=server) == {"all classify": 4}
        studio.shutdown()
    assert (studio.project["expert_instruction"], studio.project["maximum_annotations"]) == ("second", 2)
    assert [(one.worker, one.items) for one in longtail.annotate.score(folder).annotators] == [("one@example.org", 4)]
