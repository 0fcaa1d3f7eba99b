import pytest
import tiny
from plain import rewrite_with_export

from emorl import Rewriter
from emorl.cli.main import main


@pytest.mark.parametrize("merged", [False, True], ids=["peft", "transformers"])
@pytest.mark.parametrize("strength", ["high", "low"], ids=["with its own adapter", "warm start alone"])
def test_an_export_gives_the_same_text_without_emorl(rewriter_folder, base, tmp_path, merged, strength):
    command = ["export", f"joy-{strength}", str(tmp_path), "--model", str(rewriter_folder), *["--merged"] * merged]
    assert main(command) == 0
    records = Rewriter(rewriter_folder, precision="float32").rewrite_records(
        tiny.SENTENCES[::4], "joy", strength, best_of=1, scores=False
    )
    expected = {record.text: record.rewrite for record in records if record.status == "ok"}
    assert len(expected) > 5
    assert rewrite_with_export(tmp_path, expected, None if merged else base) == list(expected.values())
    assert Rewriter(tmp_path, precision="float32").rewrite(expected, "joy", strength, best_of=1) == list(
        expected.values()
    )
    assert main(command) == 2  # the folder is now in use
