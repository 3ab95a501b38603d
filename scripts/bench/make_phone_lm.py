#!/usr/bin/env python3
"""Write an ARPA model of the phones in a lexicon's pronunciations, with Witten-Bell smoothing."""

import argparse
import math
from collections import Counter
from pathlib import Path

Gram = tuple[str, ...]


def count_grams(sentences: list[Gram], order: int) -> Counter[Gram]:
    return Counter(
        sentence[first : first + order]
        for sentence in sentences
        for first in range(len(sentence) - order + 1)
    )


def estimate(sentences: list[Gram], order: int) -> tuple[dict[Gram, float], dict[Gram, float]]:
    """The probability of each n-gram, and the back-off weight of each history."""
    unigrams = count_grams(sentences, 1)
    tokens = unigrams.total() - len(sentences)
    probabilities = {gram: count / tokens for gram, count in unigrams.items()}
    backoffs: dict[Gram, float] = {}
    for length in range(2, order + 1):
        counts = count_grams(sentences, length)
        successors = Counter(gram[:-1] for gram in counts)
        mass = successors.copy()
        for gram, count in counts.items():
            mass[gram[:-1]] += count
        backoffs |= {history: kinds / mass[history] for history, kinds in successors.items()}
        for gram, count in counts.items():
            shorter = backoffs[gram[:-1]] * probabilities[gram[1:]]
            probabilities[gram] = count / mass[gram[:-1]] + shorter
    return probabilities, backoffs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path)
    parser.add_argument("order", type=int)
    args = parser.parse_args()
    lines = args.lexicon.read_text().splitlines()
    sentences = [("<s>", *line.split()[1:], "</s>") for line in lines]
    probabilities, backoffs = estimate(sentences, args.order)
    sizes = Counter(map(len, probabilities))
    print("\\data\\", *(f"ngram {length}={size}" for length, size in sizes.items()), sep="\n")
    for length in sizes:
        print(f"\n\\{length}-grams:")
        for gram in (gram for gram in probabilities if len(gram) == length):
            backoff = f"\t{math.log10(backoffs[gram]):.6f}" if gram in backoffs else ""
            print(f"{math.log10(probabilities[gram]):.6f}\t{' '.join(gram)}{backoff}")
    print("\n\\end\\")


if __name__ == "__main__":
    main()
