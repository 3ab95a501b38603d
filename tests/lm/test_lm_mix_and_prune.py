"""fsa-lm-mix and fsa-lm-prune."""

import math
import re

import pytest
from ngram_models import Model, synthetic_text

GENERAL = synthetic_text(1, 500, 120)
# It shares some words with the general text, and uses them differently.
OWN = synthetic_text(2, 150, 70).replace("w2", "own2")
HELD_OUT = synthetic_text(3, 30, 120) + synthetic_text(4, 70, 70).replace("w2", "own2") + "new w1\n"
# The trigram lacks its suffix, as after SRILM's pruning.
WITHOUT_SUFFIX = (
    "\\data\\\nngram 1=4\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-99\t<s>\t-0.176091\n"
    "-0.30103\t</s>\n-0.60206\tw1\t-0.30103\n-0.60206\tw3\n\n\\2-grams:\n"
    "-0.30103\t<s> w1\t-0.243038\n-0.124939\tw1 </s>\n\n"
    "\\3-grams:\n-0.30103\t<s> w1 w3\n\n\\end\\\n"
)


@pytest.fixture
def models(sh):
    sh("fsa-lm-train --order=2 - own.arpa", OWN)
    sh("fsa-lm-train --order=4 --prune=0,0,0,1 - general.arpa", GENERAL)
    return [Model(sh.read(name).decode()) for name in ("own.arpa", "general.arpa")]


def mixed_probability(models, weights, ngram):
    return sum(w * model.probability(ngram) for model, w in zip(models, weights, strict=True))


def assert_is_mixture(mixed, models, weights):
    assert mixed.probabilities.keys() == set().union(*(model.probabilities for model in models))
    for ngram in mixed.probabilities.keys() - {("<s>",)}:
        expected = mixed_probability(models, weights, ngram)
        assert mixed.probability(ngram) == pytest.approx(expected, rel=1e-5), ngram


@pytest.mark.parametrize(
    ("option", "weights"),
    [("", (0.5, 0.5)), ("--weights=3,1", (0.75, 0.25)), ("--weights=0,1", (0, 1))],
)
def test_each_ngram_gets_the_weighted_sum(sh, models, option, weights):
    mixed = Model(sh(f"fsa-lm-mix {option} own.arpa general.arpa -"))
    assert_is_mixture(mixed, models, weights)
    mixed.check()


def test_three_models_mix_though_one_lacks_a_suffix(sh, models):
    sh.write("third.arpa", WITHOUT_SUFFIX)
    mixed = Model(sh("fsa-lm-mix --weights=.2,.3,.5 own.arpa general.arpa third.arpa -"))
    assert_is_mixture(mixed, [*models, Model(WITHOUT_SUFFIX)], (0.2, 0.3, 0.5))
    total = sum(mixed.probability(("<s>", "w1", word)) for word in mixed.words)
    assert total == pytest.approx(1, abs=1e-5)


def test_the_weights_found_are_the_best_for_the_held_out_text(sh, models):
    run = sh.run("fsa-lm-mix --held-out=- own.arpa general.arpa -", stdin=HELD_OUT)
    found = float(re.search(r"own.arpa has the weight (\S+)", run.stderr)[1])
    sentences = [("<s>", *line.split(), "</s>") for line in HELD_OUT.splitlines()]
    ngrams = [words[:end] for words in sentences for end in range(2, len(words) + 1)]

    def perplexity(weight):
        mixed = [mixed_probability(models, (weight, 1 - weight), ngram) for ngram in ngrams]
        logs = [math.log(probability) for probability in mixed if probability > 0]
        return math.exp(-sum(logs) / len(logs))

    assert perplexity(found) < min(perplexity(found - 0.002), perplexity(found + 0.002))
    assert f"perplexity is {perplexity(found):.2f}" in run.stderr
    folded = "fsa-lm-mix --held-out=- --fold own.arpa general.arpa -"
    assert sh(folded, HELD_OUT.title().replace("\n", "!\r\n")) == run.stdout


def test_a_model_in_upper_case_is_matched_with_the_other(sh, models):
    sh("sed '/\\t/ { s/w/W/g; s/<unk>/<UNK>/ }' general.arpa | gzip > upper.arpa.gz")
    assert sh("fsa-lm-mix own.arpa upper.arpa.gz -") == sh("fsa-lm-mix own.arpa general.arpa -")
    assert "W1" in Model(sh("fsa-lm-mix upper.arpa.gz upper.arpa.gz -")).words


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--weights=1", 2, "a number for each of the 2 models"),
        ("--weights=1,2,3", 2, "a number for each of the 2 models"),
        ("--weights=-1,2", 2, "not negative"),
        ("--weights=nan,2", 2, "finite"),
        ("--weights=1,1 --held-out=-", 2, "not both"),
        ("--fold", 2, "only to --held-out"),
        ("--held-out=/dev/null", 1, "the text has no words"),
        ("--held-out=-", 1, "know only 1 of its 3 words"),
    ],
)
def test_a_mix_that_makes_no_sense_is_refused(sh, models, arguments, status, message):
    command = f"fsa-lm-mix {arguments} own.arpa general.arpa out.arpa"
    assert message in sh.fails(command, status, "w1, w1, w1\n")
    assert not (sh.folder / "out.arpa").exists()


def test_a_model_in_the_outputs_place_is_kept(sh, models):
    sh("cp own.arpa third.arpa")
    three = "own.arpa general.arpa third.arpa"
    assert "third.arpa was not replaced" in sh.fails(f"fsa-lm-mix {three}", 2)
    assert "each of the 2 models" in sh.fails(f"fsa-lm-mix --weights=1,1,1 {three}", 2)
    assert sh.read("third.arpa") == sh.read("own.arpa")
    sh(f"fsa-lm-mix --weights=1,1 {three}; fsa-lm-mix own.arpa general.arpa - | cmp - third.arpa")


def loss(model, ngram):
    """The relative growth of perplexity without the n-gram, summed over the whole vocabulary."""
    context, word = ngram[:-1], ngram[-1]
    before = {w: model.probability((*context, w)) for w in model.words}
    backed_off = {w for w in model.words if w == word or (*context, w) not in model.probabilities}
    lower = {w: model.probability((*context[1:], w)) for w in backed_off}
    backoff = sum(before[w] for w in backed_off) / sum(lower.values())
    entropy = sum(before[w] * math.log(before[w] / (backoff * lower[w])) for w in backed_off)
    prefixes = [context[:end] for end in range(1, len(context) + 1)]
    chain = [model.probability(("</s>",) if words == ("<s>",) else words) for words in prefixes]
    return math.expm1(math.prod(chain) * entropy)


def test_ngrams_are_pruned_by_their_relative_entropy(sh):
    sh("fsa-lm-train --order=3 - lm.arpa", synthetic_text(5, 300, 30))
    model = Model(sh.read("lm.arpa").decode())
    losses = {ngram: loss(model, ngram) for ngram in model.probabilities if len(ngram) > 1}
    for ngram in [ngram for ngram in losses if len(ngram) == 3]:
        for part in (ngram[1:], ngram[:-1]):
            losses[part] = max(losses[part], losses[ngram])
    pruned = Model(sh("fsa-lm-prune --threshold=3e-4 lm.arpa"))
    kept = {ngram for ngram in pruned.probabilities if len(ngram) > 1}
    assert kept == {ngram for ngram in losses if losses[ngram] >= 3e-4}
    assert len(losses) / 10 < len(kept) < len(losses) / 2 and pruned.order == 3
    assert pruned.probabilities.items() <= model.probabilities.items()
    pruned.check()
    size = len(pruned.probabilities)
    for options in (f"--max-ngrams={size}", f"--max-ngrams={size + 50} --threshold=3e-4"):
        assert Model(sh(f"fsa-lm-prune {options} lm.arpa")).backoffs == pruned.backoffs


def test_any_size_is_met_exactly(sh, models):
    general = models[1]
    unigrams, everything = len(general.words) + 1, len(general.probabilities)
    for size in (unigrams, unigrams + 1, 500, 501, 502, 1500, everything - 1, everything + 1):
        pruned = Model(sh(f"fsa-lm-prune --max-ngrams={size} general.arpa"))
        assert len(pruned.probabilities) == min(size, everything)
        pruned.check()
    assert pruned.backoffs == pytest.approx(general.backoffs, abs=2e-5)
    assert "unigrams are never pruned" in sh.fails("fsa-lm-prune --max-ngrams=9 general.arpa")
    assert "give --threshold" in sh.fails("fsa-lm-prune general.arpa", 2)
    assert "not be negative" in sh.fails("fsa-lm-prune --threshold=-1 general.arpa", 2)


def test_threads_change_no_byte(sh, models):
    sh("fsa-lm-train - large.arpa", synthetic_text(6, 12000, 2000))
    for command in (
        "fsa-lm-mix large.arpa own.arpa -",
        "fsa-lm-prune --max-ngrams=40000 large.arpa",
    ):
        program, arguments = command.split(" ", 1)
        assert len({sh(f"{program} --num-threads={n} {arguments} | cksum") for n in (1, 4)}) == 1
