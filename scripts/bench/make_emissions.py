#!/usr/bin/env python3
"""Write SYNTHETIC CTC log-probabilities of phones (25 frames/s) for real sentences.

There is no audio and no acoustic model.
"""

import argparse
from pathlib import Path

import numpy as np
from corpus import Lexicon, Scores, is_usable, read_lexicon, read_sentences, write_utterances
from numpy.typing import NDArray

BLANK = 0
SEED = 1
PEAK, NOISE, CONFUSION = 6.2, 1.0, 0.25
CONFUSABLE = (
    "AA AO AH AW OW, AE EH AH AY, IH IY EY EH AH Y, UH UW OW OY W, ER R L W, P T K, B D G, "
    "P B, T D, K G, M N NG, F TH S HH, V DH Z, S Z, F V, SH ZH CH JH S"
)


def similarity_of(columns: dict[str, int]) -> NDArray[np.float64]:
    similarity = np.zeros((len(columns), len(columns)))
    for group in CONFUSABLE.split(","):
        members = [columns[phone] for phone in group.split()]
        similarity[np.ix_(members, members)] = CONFUSION
    np.fill_diagonal(similarity, 1)
    return similarity


def read_columns(path: Path) -> dict[str, int]:
    return {token: int(column) for token, column in map(str.split, path.read_text().splitlines())}


class Speaker:
    def __init__(self, lexicon: Lexicon, columns: dict[str, int], seed: int) -> None:
        self.lexicon = lexicon
        self.columns = columns
        self.similarity = similarity_of(columns)
        # The legacy generator's stream is the same in every version of numpy.
        self.random = np.random.RandomState(seed)
        self.word_frames: list[tuple[int, int]] = []  # of the last sentence: begin and end

    def blanks(self, least: int, limit: int) -> list[tuple[int, float]]:
        return [(BLANK, 1.0)] * self.random.randint(least, limit)

    def frames(self, words: list[str]) -> list[tuple[int, float]]:
        """The true column of each frame, and how clearly it is heard."""
        frames = self.blanks(3, 9)
        self.word_frames = []
        for word in words:
            bounds: list[int] = []
            pronunciations = self.lexicon[word]
            for phone in pronunciations[self.random.randint(len(pronunciations))]:
                column = self.columns[phone]
                if frames[-1][0] == column:
                    frames.append((BLANK, 1.0))
                length = 1 + (self.random.rand() < 0.25)
                pause = self.blanks(0, 3)
                bounds += [len(frames), len(frames) + length]
                frames += [(column, self.random.uniform(0.6, 1.3))] * length + pause
            self.word_frames.append((bounds[0], bounds[-1]))
        return frames + self.blanks(3, 9)

    def speak(self, words: list[str]) -> Scores:
        path, gain = map(np.array, zip(*self.frames(words), strict=True))
        logits = PEAK * gain[:, None] * self.similarity[path]
        logits += NOISE * self.random.randn(*logits.shape)
        logits[path != BLANK, BLANK] += 0.1 * PEAK  # blank competes with every spike
        return np.asarray(logits - np.log(np.exp(logits).sum(1, keepdims=True)), np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="devil.dict.dz")
    parser.add_argument("lexicon", type=Path)
    parser.add_argument("tokens", type=Path)
    parser.add_argument("prefix", type=Path, help="writes PREFIX.ark and PREFIX.ref.txt")
    parser.add_argument("count", type=int, nargs="?", default=256)
    parser.add_argument("seed", type=int, nargs="?", default=SEED)
    args = parser.parse_args()
    lexicon = read_lexicon(args.lexicon)
    columns = read_columns(args.tokens)
    sentences = [words for words in read_sentences(args.text) if is_usable(words, lexicon)]
    write_utterances(args.prefix, sentences, args.count, Speaker(lexicon, columns, args.seed).speak)


if __name__ == "__main__":
    main()
