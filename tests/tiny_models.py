"""Tiny random Hugging Face models, and a toy task that they can learn."""

import string
from random import Random

from longtail.storage.sheets import write_sheet

FILLERS = ["the", "house", "river", "today", "we", "saw", "a", "road", "was", "there", "and", "tree"]
CUES = {"joy": "happy", "fear": "scared"}
SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}


def sentence(random, *cues):
    words = [*random.sample(FILLERS, 4), *cues]
    random.shuffle(words)
    return " ".join(words)


def moods(count, seed=0):
    random = Random(seed)
    return [{"text": sentence(random, CUES[label]), "label": label} for label in list(CUES) * (count // 2)]


def table(path, rows):
    write_sheet(str(path), rows)
    return path


def _tokenizer(**options):
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLERS, *CUES.values(), *string.ascii_lowercase]
    vocabulary = {word: at for at, word in enumerate(dict.fromkeys(words))}
    return transformers.BertTokenizer(vocab=vocabulary, **options)


def save_encoder(folder, seed=0):
    import torch
    import transformers

    tokenizer = _tokenizer()
    torch.manual_seed(seed)
    config = transformers.BertConfig(vocab_size=len(tokenizer), initializer_range=0.1, **SIZES)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def save_t5(folder, extra_tokens=(), **config):
    import torch
    import transformers

    tokenizer = _tokenizer()
    tokenizer.add_tokens(list(extra_tokens))
    torch.manual_seed(0)
    sizes = {"d_model": 8, "d_kv": 8, "d_ff": 8, "num_layers": 1, "num_heads": 1, "decoder_start_token_id": 5}
    model = transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=len(tokenizer), **sizes, **config))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
