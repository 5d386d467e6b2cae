import json
from collections import defaultdict

import pytest

import longtail
from longtail.errors import UsageError
from longtail.filters.hosts import host_of
from tests.published import document, pair, publish

SETTINGS = {"dev_share": 0.2, "test_share": 0.2, "workers": 1}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    german = [document(f"https://www.h{n % 20}.example/{n}", f"Satz {n}\nMenü", quality=[1, 0.5]) for n in range(60)]
    sorbian = [document(f"https://h{n}.example/hsb", f"Sada {n}", "hsb_Latn") for n in range(10)]
    pairs = [
        pair(f"sada\n{n}", f"Satz {n}", f"https://h{n % 10}.example/", f"https://h{n}.example/") for n in range(20)
    ]
    publish(folder, german[:30] + sorbian, {"hsb_Latn-deu_Latn": pairs})
    publish(folder, german[30:])
    return folder


@pytest.fixture(scope="module")
def exported(dataset, tmp_path_factory):
    out = tmp_path_factory.mktemp("jsonl")
    counts, rows = longtail.export(dataset, out, **SETTINGS), defaultdict(list)
    for path in sorted(out.glob("*/*.jsonl")):
        rows[path.parent.name, path.name.partition("-")[0]] += map(json.loads, path.read_bytes().splitlines())
    return out, counts, rows


def test_every_row_is_exported_once(exported):
    out, counts, rows = exported
    assert {name: splits.total() for name, splits in counts.items()} == {
        "deu_Latn": 60,
        "hsb_Latn": 10,
        "hsb_Latn-deu_Latn": 20,
    }
    assert counts["hsb_Latn"] == {"train": 6, "dev": 2, "test": 2}
    assert all(len(found) == counts[name][split] for (name, split), found in rows.items())
    assert rows["hsb_Latn", "dev"][0]["date"] == "2026-01-15T12:00:00Z"
    assert not (out / "_work").exists()


def test_splits_share_no_host_across_languages_batches_and_pairs(exported):
    splits = defaultdict(set)
    for (_, split), rows in exported[2].items():
        for url in (row[name] for row in rows for name in row if name.endswith("url") and split != "mixed"):
            splits[host_of(url).removeprefix("www.")].add(split)
    assert len(splits) == 20
    assert all(len(found) == 1 for found in splits.values())
    assert exported[1]["hsb_Latn-deu_Latn"]["mixed"]


def test_text_of_a_selection_has_the_same_splits(dataset, exported, tmp_path, cli):
    flags = "--format text --languages de --min-line-quality 0.9 --dev-share 0.2 --test-share 0.2 --workers 1"
    result = cli("export", dataset, "--out", tmp_path, *flags.split())
    assert "Exported 80 rows" in result.stdout
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(tmp_path.glob("deu_Latn/test-*.txt")))
    assert text == "".join(row["text"].removesuffix("Menü") + "\n" for row in exported[2]["deu_Latn", "test"])
    sides = [
        (tmp_path / f"hsb_Latn-deu_Latn/train-00000.{label}.txt").read_text() for label in ("hsb_Latn", "deu_Latn")
    ]
    assert sides[0].replace("sada", "Satz") == sides[1]
    assert sides[1].count("\n") == exported[1]["hsb_Latn-deu_Latn"]["train"]


def test_exports_never_mix(dataset, exported):
    out, counts, _ = exported
    assert longtail.export(dataset, out, **SETTINGS) == counts
    for folder in (out, dataset):
        with pytest.raises(UsageError, match="choose an empty --out"):
            longtail.export(dataset, folder, **SETTINGS, seed=1)
