import pyarrow as pa
import pytest

from longtail.errors import UsageError
from longtail.filters.quality.lines import score_lines, version, wants_gpu
from longtail.settings.quality import LineScoreSettings

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def save_classifier(folder, labels):
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "home", "rain"])}
    tokenizer = transformers.BertTokenizer(vocab=vocabulary)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=7, id2label=dict(enumerate(labels)), initializer_range=1.0, **sizes)
    torch.manual_seed(0)
    model = transformers.BertForSequenceClassification(config).eval()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return tokenizer, model


def test_a_classifier_with_finerwebs_labels_scores_each_line(tmp_path):
    tokenizer, model = save_classifier(tmp_path, ["Navigation & Interface Elements", "Clean", "Legal Content"])
    settings = LineScoreSettings(line_model=tmp_path)
    documents = [["rain rain home rain", "home", ""], [], ["rain " * 900, "rain home"]]
    rows = score_lines(pa.array(documents), settings).to_pylist()
    assert wants_gpu(settings)
    assert version(settings) != version(LineScoreSettings())
    for document, row in zip(documents, rows, strict=True):
        for line, quality, category in zip(document, *row.values(), strict=True):
            tokens = tokenizer(line, truncation=True, max_length=256, return_tensors="pt")
            navigation, clean, legal = model(**tokens).logits.softmax(1)[0].tolist()
            assert quality == pytest.approx(clean, abs=0.02 if torch.cuda.is_available() else 1e-4)
            assert category == ("clean" if clean >= 0.5 else "legal" if legal > navigation else "navigation")


def test_an_unusable_classifier_is_refused_before_any_work(tmp_path):
    with pytest.raises(UsageError, match="no safetensors"):
        version(LineScoreSettings(line_model=tmp_path))
    with pytest.raises(UsageError, match="no line model"):
        version(LineScoreSettings(line_model=tmp_path / "absent"))
    save_classifier(tmp_path, ["positive", "negative"])
    with pytest.raises(UsageError, match="no label named clean"):
        version(LineScoreSettings(line_model=tmp_path))
