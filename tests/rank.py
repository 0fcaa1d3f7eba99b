"""One of the two processes of a distributed `emorl train`, which saves its own weights whenever a stage has trained.

The processes meet in a file, since accelerate's launcher would listen on every interface.
"""

import os
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import Trainer

from emorl.cli.main import main


def train(rank, meeting, command):
    os.environ.update(WORLD_SIZE="2", LOCAL_WORLD_SIZE="2", RANK=str(rank), LOCAL_RANK=str(rank))
    os.environ.update(GLOO_SOCKET_IFNAME="lo", MASTER_ADDR="127.0.0.1", OMP_NUM_THREADS="1")
    plain_train = Trainer.train

    def train_and_dump(self, *arguments, **options):
        plain_train(self, *arguments, **options)
        weights = {name: own.detach().clone() for name, own in self.model.named_parameters() if own.requires_grad}
        weights |= {name: own.head.detach() for name, own in getattr(self, "_discriminators", dict)().items()}
        save_file(weights, Path(self.args.output_dir, f"rank-{rank}.dump"))

    Trainer.train = train_and_dump
    torch.distributed.init_process_group("gloo", f"file://{meeting}", rank=rank, world_size=2)
    sys.exit(main(command))
