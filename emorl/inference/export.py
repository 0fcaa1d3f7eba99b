"""Exporting one style for use without emorl."""

import tempfile
from dataclasses import replace
from pathlib import Path

from emorl.errors import InputError, unknown_name
from emorl.files import check_new_folder
from emorl.models.saved import ADAPTER_WEIGHTS, SavedRewriter, adapter_folder
from emorl.styles import Style


def export(style: str, folder: str | Path, model: str | Path | None = None, merged: bool = False) -> None:
    """Writes one adapter for plain PEFT on the base model or, if `merged`, a whole model for plain transformers."""
    saved, target, folder = SavedRewriter.open(model), Style.parse(style), Path(folder).resolve()
    if target.name not in saved.styles:
        raise unknown_name("style", style, saved.styles)
    check_new_folder(folder)
    adapters = [adapter_folder(saved.folder / part) for part in (saved.warm_start, saved.styles[target.name]) if part]
    if not adapters and not merged:
        raise InputError("this model was fine-tuned whole and has no adapter; export it with --merged")

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staging = Path(scratch, "export")
        _save_model(saved.base_location, adapters, staging, merged)
        replace(
            saved,
            base_model="." if merged else saved.base_location,
            styles={target.name: None if merged else "."},
            warm_start=None,
            prompt=target.prompt("{text}", saved.prompt),
            folder=staging,
        ).with_scorer(saved.scorer_location).write()
        staging.replace(folder)


def _save_model(base_model: str, adapters: list[str], folder: Path, merged: bool) -> None:
    from peft import PeftModel, get_peft_model_state_dict
    from safetensors.torch import save_file

    from emorl.inference.generator import MAX_PROMPT_TOKENS, output_limit
    from emorl.models.loading import load_tokenizer, loading
    from emorl.models.seq2seq import greedy_generation_config, load_seq2seq

    model = load_seq2seq(base_model)
    model.generation_config = greedy_generation_config(model.config, output_limit(MAX_PROMPT_TOKENS))
    if adapters:
        names = [f"part{number}" for number in range(len(adapters))]
        model = PeftModel.from_pretrained(model, adapters[0], names[0])
        for name, adapter in zip(names[1:], adapters[1:], strict=True):
            model.load_adapter(adapter, name)
        # Of PEFT's ways to combine adapters, only `cat` is exact.
        model.add_weighted_adapter(names, [1.0] * len(names), "default", combination_type="cat")
        model.set_adapter("default")
    if merged:
        with loading(base_model):
            (model.merge_and_unload() if adapters else model).save_pretrained(folder)
    else:
        model.peft_config["default"].save_pretrained(folder)
        save_file(get_peft_model_state_dict(model, save_embedding_layers=False), folder / ADAPTER_WEIGHTS)
        model.generation_config.save_pretrained(folder)
    load_tokenizer(base_model).save_pretrained(folder)
