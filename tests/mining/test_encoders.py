import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer

import longtail
from longtail.errors import UsageError
from longtail.mining import int8
from longtail.mining.encoders import bert, check_encoder, load_encoder
from longtail.mining.encoders.checkpoint import find_model, read_recipe
from longtail.mining.encoders.general import GeneralEncoder
from longtail.settings.mining import EncoderSettings
from tests.tiny_encoder import tiny_model, translations

SENTENCES = ["", "unknown words", *(source for source, _ in translations(30, 0)), translations(1, 1)[0][0] * 40]


def ours(folder, precision, layer=None, prompt=""):
    return bert.BertEncoder(read_recipe(find_model(str(folder)), layer), prompt, "cpu", precision)


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
@pytest.mark.parametrize(("layer", "prompt"), [(None, ""), (1, "query: ")])
def test_mean_pooling_equals_the_library(kind, layer, prompt):
    expected = GeneralEncoder(find_model(tiny_model(kind)), layer, prompt, "cpu").encode(SENTENCES)
    assert np.allclose(ours(tiny_model(kind), torch.float32, layer, prompt).encode(SENTENCES), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("precision", "least"), [(torch.float32, 0.99999), (torch.float16, 0.999), (torch.int8, 0.995)]
)
def test_first_token_and_dense_head_in_each_precision(tmp_path, precision, least):
    model = SentenceTransformer(modules=[Transformer(tiny_model()), Pooling(192, "cls"), Dense(192, 32), Normalize()])
    model.save(str(tmp_path), create_model_card=False)
    assert (ours(tmp_path, precision).encode(SENTENCES) * model.encode(SENTENCES)).sum(axis=1).min() > least


def test_a_vector_does_not_depend_on_its_batch(monkeypatch):
    encoder = ours(tiny_model(), torch.int8)
    together = encoder.encode(SENTENCES)
    monkeypatch.setattr(bert, "TOKENIZED_AT_ONCE", 1)
    assert np.array_equal(encoder.encode(SENTENCES), together)


def test_products_are_exact_with_and_without_int8_instructions(monkeypatch):
    left = torch.tensor(np.random.default_rng(0).choice(np.int8([-127, 127]), (40, 768)))
    expected = left.long() @ left.long().T
    assert torch.equal(int8.product(left, left).long(), expected)
    monkeypatch.setattr(int8, "has_int8_products", lambda: False)
    assert torch.equal(int8.product(left, left).long(), expected)


@pytest.mark.skipif(not int8.has_7_bit_products(), reason="needs oneDNN on x86")
def test_products_with_7_bit_weights_are_exact():
    signs = torch.tensor(np.random.default_rng(0).choice(np.int8([-1, 1]), (40, 768)))
    left, right = 127 * signs, int8.SEVEN_BIT_PEAK * signs
    assert torch.equal(int8.SevenBitProduct(right)(left).long(), left.long() @ right.long().T)


def test_another_architecture_runs_in_the_library():
    encoder = load_encoder(EncoderSettings(encoder=tiny_model("electra")))
    assert isinstance(encoder, GeneralEncoder)
    assert np.allclose(np.linalg.norm(encoder.encode(SENTENCES), axis=1), 1)
    assert encoder.encode([]).shape == (0, 192)
    assert encoder.knows(".") and not encoder.knows("ӑ")


def test_a_wrong_model_or_layer_is_named(tmp_path):
    with pytest.raises(UsageError, match="has 2 layers"):
        check_encoder(EncoderSettings(encoder=tiny_model(), encoder_layer=3))
    with pytest.raises(UsageError, match="has no config"):
        check_encoder(EncoderSettings(encoder=tmp_path))
    with pytest.raises(UsageError, match="Cannot get the model"):
        check_encoder(EncoderSettings(encoder=tmp_path / "missing"))


def test_a_damaged_config_is_named(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "be')
    with pytest.raises(UsageError, match="json is cut off or damaged"):
        check_encoder(EncoderSettings(encoder=str(tmp_path)))


def test_no_more_of_a_huge_line_is_tokenized_than_could_count():
    encoder, lengths = ours(tiny_model(), torch.float32), []
    expected, real = encoder.encode(SENTENCES[-1:]), encoder._tokenizer.encode_batch_fast
    encoder._tokenizer = SimpleNamespace(encode_batch_fast=lambda texts: lengths.extend(map(len, texts)) or real(texts))
    assert np.array_equal(encoder.encode([SENTENCES[-1] * 1000]), expected) and max(lengths) < 10_000


def test_a_model_s_own_code_runs_only_if_it_is_trusted(tmp_path, monkeypatch, in_process):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    folder = Path(shutil.copytree(tiny_model(), tmp_path / "model"))
    (folder / "own.py").write_text(
        "import transformers\n"
        "class Config(transformers.BertConfig):\n    model_type = 'own'\n"
        "class Model(transformers.BertModel):\n    config_class = Config\n"
    )
    config = json.loads((folder / "config.json").read_text())
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "own", "auto_map": classes}))
    (tmp_path / "lines.txt").write_text("\n".join(SENTENCES[2:5]))
    with pytest.raises(UsageError, match="--trust-remote-code"):
        longtail.embed(tmp_path / "lines.txt", tmp_path / "a.npy", encoder=folder)
    longtail.embed(tmp_path / "lines.txt", tmp_path / "b.npy", encoder=folder, trust_remote_code=True)
    assert np.allclose(np.load(tmp_path / "b.npy"), ours(tiny_model(), torch.float32).encode(SENTENCES[2:5]), atol=1e-4)
