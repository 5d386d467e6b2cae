"""Sequence-to-sequence models from the hub. Each family is told the languages in its own way."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers

from longtail.devices import best_device
from longtail.errors import UsageError
from longtail.filters.language.neighbours import neighbours_of
from longtail.mining.encoders.checkpoint import find_model
from longtail.settings.translation import TranslatorSettings
from longtail.training.batching import equal_length_batches
from longtail.training.translation.languages import Direction, Language, language

SENTENCES_AT_ONCE = 32
NLLB_TOKEN, M2M_TOKEN = r"([a-z]{2,3}_[A-Z][a-z]{3})", r"__([a-z]{2,3})__"
MARIAN_TOKEN, MADLAD_TOKEN = r">>(\w+)<<", r"<2(\w+)>"
T5_PROMPT = "translate {source} to {target}: "


def direction(settings: TranslatorSettings) -> Direction:
    """Refuses languages that the model is known to lack: it would answer fluently in another one."""
    source, target = language(settings.source_language), language(settings.target_language)
    name, prompt = settings.translator, settings.translator_prompt
    config, tokenizer = _describe(find_model(name))
    tokens = tokenizer.get_vocab()

    def token(wanted: Language, form: str) -> str:
        """`form` is a pattern for the model's language tokens, with the code as its group."""
        by_code = {match[1]: match[0] for match in map(re.compile(form).fullmatch, tokens) if match}
        found = wanted.among(by_code)
        if not found:
            written = f" in the script {wanted.script}" if wanted.script else ""
            close = neighbours.closest if (neighbours := neighbours_of(wanted.codes[0])) else ()
            known = [label for label in close if language(label).among(by_code)]
            instead = f", or transfer from {known[0]}, the closest language that it knows" if known else ""
            raise UsageError(f"{name} does not know {wanted.name}{written}: choose another --translator{instead}.")
        if len(found) > 1:
            raise UsageError(f"{name} has several kinds of {wanted.name}: name one of {', '.join(found)}.")
        return by_code[found[0]]

    def filled(template: str) -> str:
        return template.replace("{source}", source.name).replace("{target}", target.name)

    if config.model_type in ("m2m_100", "nllb-moe"):
        form = M2M_TOKEN if any(map(re.compile(M2M_TOKEN).fullmatch, tokens)) else NLLB_TOKEN
        return Direction(filled(prompt or ""), token(source, form), token(target, form))
    if prompt is not None:
        return Direction(filled(prompt))
    if config.model_type == "marian":
        several = any(word.startswith(">>") and word.endswith("<<") for word in tokens)
        sides = zip((tokenizer.source_lang, None if several else tokenizer.target_lang), (source, target), strict=True)
        if any(own and len(own) == 2 and own not in wanted.codes for own, wanted in sides):
            raise UsageError(f"{name} does not translate {source.name} to {target.name}: choose another translator.")
        return Direction(f"{token(target, MARIAN_TOKEN)} " if several else "")
    if "<2en>" in tokens:  # MADLAD-400
        return Direction(f"{token(target, MADLAD_TOKEN)} ")
    if not hasattr(config, "is_gated_act"):
        raise UsageError(f"{name} is no Marian, NLLB or T5 model: say how to ask it with --translator-prompt.")
    taught = [task.get("prefix") for task in (getattr(config, "task_specific_params", None) or {}).values()]
    if taught and not config.is_gated_act and filled(T5_PROMPT) not in taught:  # later T5s only inherit that list
        raise UsageError(
            f"{name} was not taught {source.name} to {target.name}: choose another translator, or give"
            " --translator-prompt if it has been tuned for that."
        )
    return Direction(filled(T5_PROMPT))


def token_counts(sentences: Sequence[str], name: str) -> list[int]:
    return list(map(len, _describe(find_model(name))[1](list(sentences)).input_ids)) if sentences else []


@torch.inference_mode()
def translate_sentences(sentences: Sequence[str], name: str, way: Direction, beams: int) -> list[str]:
    tokenizer, model, options = _describe(find_model(name))[1], _load(find_model(name)), {}
    if way.target_token:
        tokenizer.src_lang = (way.source_token or "").strip("_")
        options["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(way.target_token)
    rows = tokenizer([way.prefix + sentence for sentence in sentences]).input_ids
    limit, translations = getattr(model.config, "max_position_embeddings", 1024) - 1, dict[int, str]()
    for places in equal_length_batches(list(map(len, rows)), SENTENCES_AT_ONCE):
        ids = torch.tensor([rows[place][:limit] for place in places], device=model.device)
        written = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            num_beams=beams,
            do_sample=False,
            max_length=min(3 * ids.shape[1] + 16, limit),
            **options,
        )
        translations |= zip(places, tokenizer.batch_decode(written, skip_special_tokens=True), strict=True)
    return [translations[place].strip() for place in range(len(rows))]


@lru_cache(maxsize=2)
def _describe(folder: Path) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(folder)
        if not config.is_encoder_decoder:
            raise ValueError("it is no sequence-to-sequence model")
        return config, transformers.AutoTokenizer.from_pretrained(folder)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UsageError(f"Cannot translate with {folder} ({cause}): give a Marian, NLLB or T5 model.") from None


@lru_cache(maxsize=1)
def _load(folder: Path) -> Any:
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    return model.to(best_device()).eval()
