import pytest

import longtail
from longtail.errors import UsageError
from longtail.storage import files
from tests.published import as_table, document, publish


@pytest.fixture
def dataset(tmp_path):
    languages = [["deu_Latn"], ["eng_Latn"], ["deu_Latn"]]
    documents = [
        document("https://a.example/", "Gut\nMenu\nAuch gut", quality=[0.9, 0.6, 1.0], line_languages=languages),
        document("https://b.example/", "Mäßig", quality=[0.6], language_score=0.4),
        document("https://c.example/", "Witaj", "hsb_Latn"),
        document("https://d.example/", "Added", "qaa_Latn"),
    ]
    publish(tmp_path, documents)
    return tmp_path


def texts(dataset, **settings):
    return [row["text"] for row in longtail.read(dataset, **settings)]


@pytest.mark.parametrize("name", ["deu_Latn", "de", "DEU_latn", "German", ["deu", "de"]])
def test_languages_as_users_type_them(dataset, name):
    assert texts(dataset, languages=name) == ["Gut\nMenu\nAuch gut", "Mäßig"]


def test_a_language_that_the_shipped_model_lacks(dataset):
    assert texts(dataset, languages="qaa,hsb") == ["Witaj", "Added"]


def test_the_line_cut_keeps_columns_in_step(dataset):
    (row,) = longtail.read(dataset, languages="de", min_line_quality=0.9)
    assert row["text"] == "Gut\nAuch gut"
    assert row["line_quality"] == pytest.approx([0.9, 1.0])
    assert (row["line_languages"], row["line_categories"]) == ([["deu_Latn"]] * 2, ["clean"] * 2)
    assert row["language_shares"] == [{"language": "deu_Latn", "share": 1.0}]


def test_language_score(dataset):
    assert texts(dataset, min_language_score=0.5) == ["Gut\nMenu\nAuch gut", "Witaj", "Added"]
    assert texts(dataset, min_language_score=1, min_line_quality=1) == []


def test_an_unfinished_batch_is_not_read(dataset):
    files.write_table(f"{dataset}/documents/hsb_Latn/1.parquet", as_table([document(None, "Nowy", "hsb_Latn")]))
    assert texts(dataset, languages="hsb") == ["Witaj"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"languages": "fr"}, "no documents in fr.*deu_Latn, hsb_Latn"), ({"min_line_quality": 50}, "cannot be 50")],
)
def test_wrong_settings_are_refused_before_reading(dataset, settings, message):
    with pytest.raises(UsageError, match=message):
        longtail.read(dataset, **settings)
