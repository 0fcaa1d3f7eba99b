"""Greedy rewriting with the model loaded. `default` is with the checks and retries of the default `best_of`."""

import os

from common import BART_SOURCE, BART_TARGET, BATCH, STYLE, batches, mixed_targets, result, sentences, timed, tokens

from emorl.inference.goal import DEFAULT_BEST_OF

SINGLES = 40


def _measure(folder, rewrite, precision, count=None, one_by_one=False):
    rewrite(sentences(folder, "dev")[: 1 if one_by_one else 3 * BATCH])
    texts = sentences(folder)[:count]
    rewrites, seconds = timed(lambda: [rewrite([text])[0] for text in texts] if one_by_one else rewrite(texts))
    multiplies = BART_SOURCE * tokens(folder, map(STYLE.prompt, texts)) + BART_TARGET * tokens(folder, rewrites)
    return result(len(texts), seconds, **({precision: multiplies} if precision else {}))


def _emorl(best_of=1, targets=lambda count: [STYLE] * count):
    from emorl import Rewriter

    rewriter = Rewriter()

    def rewrite(texts):
        styles = targets(len(texts))
        return rewriter.rewrite(texts, [s.emotion for s in styles], [s.intensity for s in styles], best_of)

    return rewrite


def _ctranslate2(folder, workers):
    import ctranslate2
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "merged/tokenizer.json"))
    threads = {"inter_threads": workers, "intra_threads": os.cpu_count() // workers}
    translator = ctranslate2.Translator(str(folder / "ctranslate2"), compute_type="int8", **threads)

    def rewrite(texts):
        prompts = [encoding.tokens for encoding in tokenizer.encode_batch(list(map(STYLE.prompt, texts)))]
        found = translator.translate_batch(prompts, [["<s>"]] * len(texts), max_batch_size=BATCH, beam_size=1)
        return [tokenizer.decode(list(map(tokenizer.token_to_id, each.hypotheses[0]))) for each in found]

    return rewrite


def _peft(folder):
    from plain_peft import load

    rewrite = load(folder / "adapter")
    return lambda texts: [text for batch in batches(texts) for text in rewrite(batch)]


def bulk(folder):
    return _measure(folder, _emorl(), "int8")


def bulk_mixed(folder):
    return _measure(folder, _emorl(targets=mixed_targets), "int8")


def bulk_default(folder):
    return _measure(folder, _emorl(DEFAULT_BEST_OF, mixed_targets), None)


def bulk_ctranslate2(folder):
    """As it comes: one worker on all cores."""
    return _measure(folder, _ctranslate2(folder, 1), "int8")


def bulk_ctranslate2_tuned(folder):
    """Its fastest setting: a worker on each core."""
    return _measure(folder, _ctranslate2(folder, os.cpu_count()), "int8")


def bulk_peft(folder):
    return _measure(folder, _peft(folder), "float32")


def single(folder):
    return _measure(folder, _emorl(), "int8", SINGLES, one_by_one=True)


def single_default(folder):
    return _measure(folder, _emorl(DEFAULT_BEST_OF), None, SINGLES, one_by_one=True)


def single_ctranslate2(folder):
    return _measure(folder, _ctranslate2(folder, 1), "int8", SINGLES, one_by_one=True)


def single_peft(folder):
    return _measure(folder, _peft(folder), "float32", SINGLES // 4, one_by_one=True)
