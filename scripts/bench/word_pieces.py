"""A word-piece inventory by byte-pair encoding (Sennrich, Haddow and Birch, 2016)."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from itertools import pairwise

WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"

Pair = tuple[str, str]


def merged(pieces: list[str], pair: Pair) -> list[str]:
    result: list[str] = []
    for piece in pieces:
        if result and (result[-1], piece) == pair:
            result[-1] += piece
        else:
            result.append(piece)
    return result


class PairCounts:
    """How often two pieces are neighbours in a text, kept up to date as pairs are merged."""

    def __init__(self, word_counts: Counter[str]) -> None:
        self.word_counts = word_counts
        self.spellings = {word: list(WORD_START + word) for word in word_counts}
        self.counts: Counter[Pair] = Counter()
        self.words_with: defaultdict[Pair, set[str]] = defaultdict(set)
        self.changed: set[Pair] = set()
        self.queue: list[tuple[int, Pair]] = []
        for word in word_counts:
            self.count(word, 1)

    def count(self, word: str, sign: int) -> None:
        for pair in pairwise(self.spellings[word]):
            self.counts[pair] += sign * self.word_counts[word]
            self.words_with[pair].add(word)
            self.changed.add(pair)

    def merge_commonest(self) -> str:
        while self.changed:
            pair = self.changed.pop()
            heapq.heappush(self.queue, (-self.counts[pair], pair))
        negated_count, pair = heapq.heappop(self.queue)
        while self.counts[pair] != -negated_count:
            negated_count, pair = heapq.heappop(self.queue)
        for word in self.words_with.pop(pair):
            self.count(word, -1)
            self.spellings[word] = merged(self.spellings[word], pair)
            self.count(word, 1)
        return "".join(pair)


def learn_pieces(word_counts: Counter[str], vocabulary: Iterable[str], size: int) -> list[str]:
    """Every letter of the vocabulary, then the commonest merges, up to `size` pieces."""
    pieces = dict.fromkeys([WORD_START, *sorted(set("".join(vocabulary)))])
    pairs = PairCounts(word_counts)
    while len(pieces) < size:
        pieces[pairs.merge_commonest()] = None
    return list(pieces)


def spell(word: str, pieces: Container[str]) -> list[str]:
    """Takes the longest piece that fits, from left to right."""
    spelling = []
    rest = WORD_START + word
    while rest:
        length = next(n for n in range(len(rest), 0, -1) if rest[:n] in pieces)
        spelling.append(rest[:length])
        rest = rest[length:]
    return spelling
