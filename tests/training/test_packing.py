import pytest
import tiny
import torch

from emorl.data.catalog import as_datasets
from emorl.models.float32 import pad_right
from emorl.models.loading import load_tokenizer
from emorl.models.seq2seq import remove_dropout
from emorl.training.cpu import ReorderedWeights
from emorl.training.examples import ExampleTrainer
from emorl.training.packing import packed
from emorl.training.warm_start import WarmStartConfig

SOURCES = [[5, 6, 7, 2], [5, 6, 7, 2], [5, 6, 2], [5, 6, 7, 2]]
TARGETS = [[2, 8, 9, 10, 11], [2, 8, 12], [2, 8, 9, 10], [2, 8, 9, 10, 11]]


@pytest.mark.parametrize("checkpointing", [False, True])
@pytest.mark.parametrize("lora", [True, False], ids=["lora", "full"])
def test_a_packed_pass_has_the_logits_and_gradients_of_a_plain_one(base, lora, checkpointing):
    model = tiny.random_adapter(base, 0, 0.1).train()
    model = model if lora else model.merge_and_unload().requires_grad_(True)
    remove_dropout(model)
    if checkpointing:
        model.activation_checkpointing_enable()
    (source, mask), (target, real) = (pad_right(rows, 1, "cpu") for rows in (SOURCES, TARGETS))
    inputs = {"input_ids": source, "attention_mask": mask, "decoder_input_ids": target, "use_cache": False}

    def with_gradients(logits):
        model.zero_grad()
        (logits.log_softmax(1)[:, 3] * torch.arange(len(logits))).mean().backward()
        return logits, [weight.grad for weight in model.parameters() if weight.requires_grad]

    with packed(model, source, mask, target, list(map(len, TARGETS))) as distinct:
        logits = model(**inputs).logits
    assert len(logits) == 5 + 1 + 4
    found = with_gradients(logits[distinct.of][real.bool()])
    torch.testing.assert_close(found, with_gradients(model(**inputs).logits[real.bool()]), atol=1e-4, rtol=1e-4)


def test_reordered_weights_follow_a_frozen_layer_that_changes():
    layer, x, reordered = torch.nn.Linear(8, 4).requires_grad_(False), torch.randn(3, 1, 8), ReorderedWeights()
    for _ in range(2):
        with reordered.in_use(layer):
            found = layer(x)
        torch.testing.assert_close(found, layer(x))
        layer.load_state_dict(torch.nn.Linear(8, 4).state_dict())


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_supervised_loss_is_transformers_own(base, tmp_path, smoothing):
    model, tokenizer = tiny.random_adapter(base, 0, 0.1).eval(), load_tokenizer(base)
    getattr(model, "final_logits_bias", torch.zeros(1)).normal_()
    rows = [{"text": "The bus is late.", "to": end} for end in ("The bus is late!", "The bus left", "Nobody")]
    config = WarmStartConfig(tmp_path, bf16=False, label_smoothing_factor=smoothing)
    splits = as_datasets({"train": rows, "dev": rows})
    trainer = ExampleTrainer(model, config, tokenizer, splits, lambda row: (row["text"], row["to"]))
    batch = trainer.collate(list(trainer.train_dataset))
    logits, labels = model(**batch).logits.flatten(0, 1), batch["labels"].flatten()
    plain = torch.nn.functional.cross_entropy(logits, labels, label_smoothing=smoothing)
    torch.testing.assert_close(trainer.compute_loss(model, batch), plain)
