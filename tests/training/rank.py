"""One process of a distributed `emorl train`, which saves its own weights whenever a stage has trained.

The processes meet in a file, since accelerate's launcher would listen on every interface.
"""

import os
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import Trainer

from emorl.cli.main import main

meeting, *command = sys.argv[1:]
rank, train = int(os.environ["RANK"]), Trainer.train


def train_and_dump(self, *arguments, **options):
    train(self, *arguments, **options)
    weights = {name: weight.detach().clone() for name, weight in self.model.named_parameters() if weight.requires_grad}
    weights |= {name: own.head.detach() for name, own in getattr(self, "_discriminators", dict)().items()}
    save_file(weights, Path(self.args.output_dir, f"rank-{rank}.dump"))


Trainer.train = train_and_dump
torch.distributed.init_process_group("gloo", f"file://{meeting}", rank=rank, world_size=2)
sys.exit(main(command))
