"""What the supervised stages share."""

import sys
from contextlib import redirect_stdout

from transformers import Trainer

from emorl.training.cpu import reuse_freed_memory


def train_and_save(trainer: Trainer) -> None:
    reuse_freed_memory()
    with redirect_stdout(sys.stderr):  # Trainer prints its progress
        trainer.train(resume_from_checkpoint=trainer.args.resume_from_checkpoint)
        if trainer.eval_dataset is not None:
            trainer.evaluate()
    trainer.save_model()
    trainer.save_state()
