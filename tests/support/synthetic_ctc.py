"""Synthetic CTC scores whose true alignment is known, and the best alignment by its definition."""

import numpy as np


def speak(rng, spellings, blank=0, between=()):
    """The column of each frame, and for each word the (column, begin, end) of its tokens.

    The columns of `between` stand between words.
    """
    frames = [blank] * rng.randint(3)

    def say(column):
        if frames and frames[-1] == column:
            frames.append(blank)
        begin = len(frames)
        frames.extend([column] * rng.randint(1, 4))
        token = (column, begin, len(frames))
        frames.extend([blank] * rng.randint(3))
        return token

    words = []
    for spelling in spellings:
        for column in between if words else ():
            say(column)
        words.append([say(column) for column in spelling])
    return frames, words


def scores_of(rng, frames, columns, peak=10, noise=0.5):
    logits = noise * rng.randn(len(frames), columns)
    logits[np.arange(len(frames)), frames] += peak
    return (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)


def best_score(scores, tokens, blank=0):
    """Viterbi over all states, without a beam."""
    states = np.full(2 * len(tokens) + 1, blank)
    states[1::2] = tokens
    skip_costs = np.where(states[2:] != states[:-2], 0, -np.inf)
    best = np.full(len(states), -np.inf)
    best[0] = 0
    for row in scores.astype(np.float64):
        reached = best.copy()
        reached[1:] = np.maximum(reached[1:], best[:-1])
        reached[2:] = np.maximum(reached[2:], best[:-2] + skip_costs)
        best = reached + row[states]
    return best[-2:].max()
