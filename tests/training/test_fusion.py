import json

import psutil
import pytest
import tiny
import torch
from conftest import write_csv
from peft import PeftModel
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from emorl import Rewriter
from emorl.cli.main import main
from emorl.models.seq2seq import greedy_generation_config
from emorl.models.two_encoders import fork_encoder
from emorl.training.multitask import SingleTaskBatches
from emorl.training.reframer import load_flow
from emorl.training.search import private_ray

QUICK = {"learning_rate": 1e-2, "per_device_train_batch_size": 8, "bf16": False}


def pairs(folder, ending):
    rows = [[text, text[:-1] + ending] for text in tiny.SENTENCES]
    return write_csv(folder / f"{len(ending)}.csv", [["text", "reference"], *rows])


@pytest.fixture(scope="module", params=[("bart", 0), ("bart", 4), ("t5", 0), ("t5", 4)], ids=str)
def stage_one(request, tmp_path_factory, train):
    (kind, rank), folder = request.param, tmp_path_factory.mktemp("fusion")
    base = tiny.save_model(kind, folder / "base", encoder_layers=4)
    tasks = {"paraphrase_dataset": pairs(folder, "!"), "sentiment_dataset": pairs(folder, " happy.")}
    return (
        base,
        rank,
        train({"stage": "multitask", "base_model": base, "lora_rank": rank, "max_steps": 8, **tasks, **QUICK}),
    )


def logits(model):
    ids = torch.tensor([[0, 40, 41, 42, 43, 2]])
    return model.eval()(input_ids=ids, decoder_input_ids=ids).logits


@pytest.mark.parametrize(
    ("flow", "order"),
    [("PG", "PG PG PG PG"), ("ST", "ST ST ST ST"), ("PG2ST", "PG ST PG ST"), ("ST2PG", "ST PG ST PG")],
)
def test_each_layer_of_a_flow_comes_from_the_right_encoder(stage_one, flow, order):
    base, rank, folder = stage_one
    forked = AutoModelForSeq2SeqLM.from_pretrained(base)
    layers = fork_encoder(forked)
    if rank:
        forked = PeftModel.from_pretrained(forked, folder)
    else:
        assert not forked.load_state_dict(load_file(folder / "model.safetensors"), strict=False).unexpected_keys
    for layer, task in zip(layers, order.split(), strict=True):
        layer.task = task
    _, fused = load_flow(folder, flow)
    assert torch.equal(logits(fused), logits(forked))
    for layer in layers:  # each layer's two copies have learnt apart
        own, layer.task = layer.task, {"PG": "ST", "ST": "PG"}[layer.task]
        assert not torch.allclose(logits(fused), logits(forked), atol=1e-4)
        layer.task = own
    if fused.config.model_type == "t5" and not rank:
        blocks = {"fused": fused.encoder.block[0], **layers[0].copies}
        bias = {name: block.layer[0].SelfAttention.relative_attention_bias.weight for name, block in blocks.items()}
        assert torch.equal(bias["fused"], bias[order[:2]]) and not torch.equal(bias["PG"], bias["ST"])


def test_a_fine_tuned_flow_loads_in_plain_transformers_and_has_learnt(stage_one, train, tmp_path):
    base, rank, two_encoders = stage_one
    flow = {"two_encoders": str(two_encoders), "flow": "ST2PG", "dataset": pairs(tmp_path, " furious.")}
    folder = train({"stage": "reframer", "max_steps": 30, **flow, **QUICK})
    plain = AutoModelForSeq2SeqLM.from_pretrained(base if rank else folder)
    plain = PeftModel.from_pretrained(plain, folder) if rank else plain
    row = AutoTokenizer.from_pretrained(folder)("The bus is late.", text_target="The bus is late furious.")
    inputs = {name: torch.tensor([row[name]]) for name in ("input_ids", "labels")}
    assert plain.eval()(**inputs).loss < load_flow(two_encoders, "ST2PG")[1].eval()(**inputs).loss - 0.2


def test_stage_one_resumes_in_its_second_epoch_as_if_unbroken(train, tmp_path):
    tasks = {"paraphrase_dataset": pairs(tmp_path, "!"), "sentiment_dataset": pairs(tmp_path, " happy.")}
    settings = {"stage": "multitask", "base_model": tiny.save_model("bart", tmp_path / "base"), **tasks, **QUICK}
    whole = train({**settings, "max_steps": 20, "save_steps": 15})
    resumed = train({**settings, "max_steps": 20, "resume_from_checkpoint": str(whole / "checkpoint-15")})
    assert (whole / "model.safetensors").read_bytes() == (resumed / "model.safetensors").read_bytes()


def test_a_run_rewrites_as_plain_transformers_does(train, tmp_path):
    settings = {"base_model": tiny.save_model("bart", tmp_path / "base"), "dataset": pairs(tmp_path, "!")}
    folder = train({"stage": "reframer", "max_steps": 100, **settings, **QUICK})
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    prompt = tokenizer("The bus is late.", return_tensors="pt")
    (output,) = model.generate(**prompt, generation_config=greedy_generation_config(model.config, 30))
    ours = Rewriter(folder, precision="float32").rewrite("The bus is late.", "positive", best_of=1)
    assert ours == tokenizer.decode(output, skip_special_tokens=True) and ours.endswith("!")


def test_each_batch_has_one_task_and_each_epoch_every_row_in_a_new_order():
    tasks = ["PG"] * 21 + ["ST"] * 14
    sampler = SingleTaskBatches(tasks, 4, iter("12").__next__)
    rows = list(sampler)
    assert len(rows) == len(sampler) and set(rows) == set(range(35))
    of_batches = [{tasks[row] for row in rows[start : start + 4]} for start in range(0, len(rows), 4)]
    assert all(len(own) == 1 for own in of_batches) and of_batches != sorted(of_batches, key=min)
    assert list(sampler) != rows


@pytest.mark.parametrize(
    ("options", "named"), [(["--flow", "PG"], "two_encoders"), (["--flow", "GP", "--two_encoders", "x"], "PG")]
)
def test_a_bad_flow_is_refused_before_any_model_loads(options, named, capsys):
    assert main(["train", "recipes/reframing/finetune.yaml", *options]) == 2
    assert named in capsys.readouterr().err


def test_a_search_runs_real_trials_and_puts_the_best_first(train, tmp_path):
    base = tiny.save_model("bart", tmp_path / "base")
    trial = {"stage": "reframer", "base_model": base, "dataset": pairs(tmp_path, "!"), "max_steps": 5, "bf16": False}
    folder = train({"stage": "search", "trial": trial, "log_ranges": {"learning_rate": [1e-5, 1e-2]}, "trials": 2})
    best, other = json.loads((folder / "search.json").read_text())["trials"]
    assert best["dev_loss"] < other["dev_loss"]
    assert best["settings"]["learning_rate"] > other["settings"]["learning_rate"]
    AutoModelForSeq2SeqLM.from_pretrained(best["folder"])


def test_ray_listens_on_loopback_alone_and_starts_no_reporting_server():
    with private_ray():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        hosts = {c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"}
        assert hosts and all(host.endswith("127.0.0.1") or host == "::1" for host in hosts)
        assert not any("dashboard.py" in part for process in processes for part in process.cmdline()[:3])
