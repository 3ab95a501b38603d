"""Small lattices with all their paths, and readers of what the programs on confidences write."""

import math
import re
from collections import defaultdict, namedtuple

Arc = namedtuple("Arc", "source next word graph acoustic tokens")
Path = namedtuple("Path", "arcs words tokens probability")
Word = namedtuple("Word", "symbol begin end confidence")


class Lattice:
    """State 0 is the start. A final weight is an arc whose `next` is None."""

    def __init__(self, arcs):
        self.arcs = sorted(arcs, key=lambda arc: arc.source)

    def compact_text(self, key):
        lines = [key]
        for arc in self.arcs:
            weight = f"{arc.graph},{arc.acoustic},{'_'.join(map(str, arc.tokens))}"
            head = arc.source if arc.next is None else f"{arc.source} {arc.next} {arc.word}"
            lines.append(f"{head} {weight}")
        return "\n".join(lines) + "\n\n"

    def raw_text(self, key):
        """An arc a token."""
        lines = [key]
        fresh = 1 + max(max(arc.source, arc.next or 0) for arc in self.arcs)
        for arc in self.arcs:
            state, word, weight = arc.source, arc.word, f"{arc.graph},{arc.acoustic}"
            for token in arc.tokens:
                lines.append(f"{state} {fresh} {token} {word} {weight}")
                state, fresh, word, weight = fresh, fresh + 1, 0, "0,0"
            head = state if arc.next is None else f"{state} {arc.next} 0 {word}"
            lines.append(f"{head} {weight}")
        return "\n".join(lines) + "\n\n"

    def paths(self, lm=1, acoustic=1):
        """With the log of their summed probability."""

        def walk(state):
            for arc in self.arcs:
                if arc.source == state:
                    yield from ((arc, *rest) for rest in walk(arc.next))
            if state is None:
                yield ()

        weights = [
            (arcs, math.exp(-sum(lm * arc.graph + acoustic * arc.acoustic for arc in arcs)))
            for arcs in walk(0)
        ]
        total = sum(weight for _, weight in weights)
        return math.log(total), [
            Path(
                arcs,
                tuple(arc.word for arc in arcs if arc.word),
                [token for arc in arcs for token in arc.tokens],
                weight / total,
            )
            for arcs, weight in weights
        ]


def random_lattice(rng, is_deterministic=False):
    """Each state has a time, and all paths end at one. The states are in no order."""
    count = rng.randint(2, 8)
    names = [0, *rng.sample(range(1, count), count - 1)]
    times = sorted([0, *(rng.randint(0, 9) for _ in range(count - 1))])

    def arc(source, target, word):
        frames = (10 if target is None else times[target]) - times[source]
        costs = [round(rng.uniform(-1, 3), 3) for _ in range(2)]
        tokens = tuple(rng.choices(range(1, 4), k=frames))
        return Arc(names[source], None if target is None else names[target], word, *costs, tokens)

    arcs = [
        arc(state, None, 0) for state in range(count) if state == count - 1 or rng.random() < 0.2
    ]
    for source in range(count - 1):
        words = rng.sample(range(1, 5), 3) if is_deterministic else rng.choices(range(4), k=3)
        targets = [source + 1, *rng.choices(range(source + 1, count), k=rng.randint(0, 2))]
        arcs += [arc(source, target, word) for target, word in zip(targets, words, strict=False)]
    return Lattice(arcs)


def write_lattices(sh, lattices):
    """As compact.ark and raw.ark."""
    sh.write("compact.ark", "".join(lat.compact_text(key) for key, lat in lattices.items()))
    sh.write("raw.ark", "".join(lat.raw_text(key) for key, lat in lattices.items()))


def parse_table(text, convert=int):
    return {key: list(map(convert, rest)) for key, *rest in map(str.split, text.splitlines())}


def parse_posteriors(text):
    """By key, a list of (label, probability) for each row."""
    return {
        line.split()[0]: [
            list(zip(map(int, row[::2]), map(float, row[1::2]), strict=True))
            for row in map(str.split, re.findall(r"\[(.*?)\]", line))
        ]
        for line in text.splitlines()
    }


def parse_ctm(text, frame_shift):
    """By key, the words with their times in frames."""
    words = defaultdict(list)
    for key, _, start, duration, symbol, confidence in map(str.split, text.splitlines()):
        begin, end = (
            round(t / frame_shift, 3) for t in (float(start), float(start) + float(duration))
        )
        words[key].append(Word(symbol, begin, end, float(confidence)))
    return words
