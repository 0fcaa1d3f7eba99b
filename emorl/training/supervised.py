"""What the supervised stages share."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from transformers import Trainer

from emorl.training.cpu import reuse_freed_memory, suit_bfloat16
from emorl.training.record import write_report


def train_and_save(trainer: Trainer) -> None:
    reuse_freed_memory()
    suit_bfloat16(trainer.model, trainer.args)
    with redirect_stdout(sys.stderr):  # Trainer prints its progress
        trainer.train(resume_from_checkpoint=trainer.args.resume_from_checkpoint)
        if trainer.eval_dataset is not None:
            trainer.evaluate()
    save_run(trainer)


def save_run(trainer: Trainer) -> None:
    trainer.save_model()
    trainer.save_state()
    if trainer.is_world_process_zero():
        write_report(Path(trainer.args.output_dir), trainer.state.log_history)
