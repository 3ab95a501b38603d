#!/usr/bin/env python3
"""Print a CMU Sphinx trigram trie with 16-bit weights, such as en-us.lm.bin, as ARPA.

The counts in the trie's header only size its arrays. Those printed are of the reachable n-grams.
"""

import argparse
import math
import struct
import sys
from pathlib import Path

MAGIC = b"Trie Language Model\3"
HEADER_BYTES = 36
WEIGHT_BITS = 16
TO_LOG10 = math.log10(1.0001)  # Sphinx's logarithms are to base 1.0001
UNIGRAM = struct.Struct("<ffI")  # probability, back-off, first child
CODEBOOK = struct.Struct(f"<{1 << WEIGHT_BITS}f")


def low_bits(number: int, count: int) -> int:
    return number & ((1 << count) - 1)


class PackedRecords:
    """An array of records of `bits` bits each, with one more after the last."""

    def __init__(self, data: bytes, start: int, count: int, bits: int) -> None:
        self.data = data
        self.start = start
        self.bits = bits
        self.end = start + ((count + 1) * bits + 7) // 8 + 8

    def __getitem__(self, index: int) -> int:
        byte, bit = divmod(8 * self.start + index * self.bits, 8)
        return low_bits(int.from_bytes(self.data[byte : byte + 10], "little") >> bit, self.bits)


class Trie:
    """Its n-grams are keyed last word first."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(MAGIC):
            sys.exit("this is not a Sphinx trigram trie")
        words, bigrams, trigrams = struct.unpack_from("<3I", data, len(MAGIC))
        starts = [HEADER_BYTES + i * CODEBOOK.size for i in range(4)]
        self.bigram_weights, self.backoff_weights, self.trigram_weights = (
            [f"{weight * TO_LOG10:.4f}" for weight in CODEBOOK.unpack_from(data, start)]
            for start in starts[:3]
        )
        unigrams_end = starts[3] + UNIGRAM.size * (words + 1)
        self.unigrams = list(UNIGRAM.iter_unpack(data[starts[3] : unigrams_end]))
        self.word_bits = words.bit_length()
        self.child_shift = self.word_bits + 2 * WEIGHT_BITS
        bigram_bits = self.child_shift + trigrams.bit_length()
        self.bigrams = PackedRecords(data, unigrams_end, bigrams, bigram_bits)
        self.trigrams = PackedRecords(
            data, self.bigrams.end, trigrams, self.word_bits + WEIGHT_BITS
        )
        self.words = data[self.trigrams.end + 4 :].decode().split("\0")[:-1]

    def unigram_lines(self) -> list[str]:
        return [
            f"{probability * TO_LOG10:.4f}\t{word}\t{backoff * TO_LOG10:.4f}\n"
            for (probability, backoff, _), word in zip(self.unigrams[:-1], self.words, strict=True)
        ]

    def longer_lines(self) -> tuple[list[str], list[str]]:
        bigrams, trigrams = [], []
        for last in range(len(self.words)):
            for index in range(self.unigrams[last][2], self.unigrams[last + 1][2]):
                record = self.bigrams[index]
                weights, middle = divmod(low_bits(record, self.child_shift), 1 << self.word_bits)
                bigrams.append((middle, last, *divmod(weights, 1 << WEIGHT_BITS)))
                end = self.bigrams[index + 1] >> self.child_shift
                for child in range(record >> self.child_shift, end):
                    weight, first = divmod(self.trigrams[child], 1 << self.word_bits)
                    trigrams.append((first, middle, last, weight))
        words = self.words
        return [
            f"{self.bigram_weights[weight]}\t{words[a]} {words[b]}\t{self.backoff_weights[back]}\n"
            for a, b, weight, back in sorted(bigrams)
        ], [
            f"{self.trigram_weights[weight]}\t{words[a]} {words[b]} {words[c]}\n"
            for a, b, c, weight in sorted(trigrams)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trie", type=Path)
    trie = Trie(parser.parse_args().trie.read_bytes())
    orders = [trie.unigram_lines(), *trie.longer_lines()]
    print("\\data\\")
    for order, lines in enumerate(orders, 1):
        print(f"ngram {order}={len(lines)}")
    for order, lines in enumerate(orders, 1):
        print(f"\n\\{order}-grams:")
        sys.stdout.writelines(lines)
    print("\n\\end\\")


if __name__ == "__main__":
    main()
