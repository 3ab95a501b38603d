"""Forward-backward in float64 logarithms over a graph's own arcs, and by listing its paths."""

import math
from dataclasses import dataclass

import numpy as np
from devices import text_of


@dataclass
class Graph:
    """State 0 is the start. An arc is (source, next, label, cost)."""

    size: int
    arcs: list
    finals: dict

    def text(self):
        # The first line names the start, whether or not it has arcs.
        arcs = [(0, 0, 1, 0, "Infinity")] if self.size else []
        arcs += [(source, to, label, 0, cost) for source, to, label, cost in self.arcs]
        return text_of(arcs, self.finals.items())


def random_graph(rng, size, arcs, columns, epsilon_share=0.2):
    """Cycles, dead ends and parallel arcs. Epsilons follow a hidden order, so form no cycle."""
    rank = rng.permutation(size)
    ends = rng.integers(size, size=(arcs, 2))
    labels = rng.integers(1, columns + 1, arcs)
    labels[(rng.random(arcs) < 2 * epsilon_share) & (rank[ends[:, 0]] < rank[ends[:, 1]])] = 0
    costs = rng.integers(-8, 40, arcs) / 8
    finals = {state: rng.integers(16) / 8 for state in range(size) if rng.random() < 0.5}
    return Graph(size, list(zip(*ends.T.tolist(), labels.tolist(), costs, strict=True)), finals)


def backoff_graph(rng, size, columns, successors):
    """Three orders of histories. The few of the lower orders are entered by very many arcs."""
    arcs = []
    for state in range(size):
        labels = rng.integers(1, columns + 1, successors if state else 200).tolist()
        for label in labels:
            arcs.append((state, int(rng.integers(size)), label, rng.integers(8, 40) / 8))
        if state > 0:
            arcs.append((state, 0 if state < 3 else 1 + state % 2, 0, rng.integers(16) / 8))
    return Graph(size, arcs, {0: 1.5, size - 1: 0})


def ctc_graph(targets):
    """Column 0 is the blank."""
    labels = [1] + [label for target in targets for label in (target + 1, 1)]
    arcs = [
        (source, to, labels[to], 0)
        for source in range(len(labels))
        for to in range(source, min(source + 3, len(labels)))
        if to < source + 2 or labels[to] != labels[source]
    ]
    return Graph(len(labels), arcs, dict.fromkeys(range(len(labels))[-2:], 0))


def sweep(size, first, emitting, epsilons, scores):
    """The log-probability of each state after each number of frames."""
    sources, targets, columns, weights = emitting
    rows = []
    values = first
    for frame in range(len(scores) + 1):
        fresh = values
        while np.isfinite(fresh).any():
            fresh, before = np.full(size, -np.inf), fresh
            np.logaddexp.at(fresh, epsilons[1], before[epsilons[0]] + epsilons[3])
            values = np.logaddexp(values, fresh)
        rows.append(values)
        if frame < len(scores):
            values = np.full(size, -np.inf)
            np.logaddexp.at(values, targets, rows[-1][sources] + weights + scores[frame, columns])
    return rows


def forward_backward(graph, scores):
    """The total and the occupancies."""
    scores = scores.astype(np.float64)
    occupancies = np.zeros(scores.shape)
    if graph.size == 0:
        return -math.inf, occupancies
    table = np.array(graph.arcs, dtype=np.float64).reshape(-1, 4)

    def split(arcs):
        return *(arcs[:, :2].T.astype(int)), arcs[:, 2].astype(int) - 1, -arcs[:, 3]

    def turned(arcs):
        return arcs[1], arcs[0], *arcs[2:]

    emitting, epsilons = split(table[table[:, 2] > 0]), split(table[table[:, 2] == 0])
    start = np.where(np.arange(graph.size) == 0, 0, -np.inf)
    finals = np.array([-graph.finals.get(state, math.inf) for state in range(graph.size)], float)
    alphas = sweep(graph.size, start, emitting, epsilons, scores)
    betas = sweep(graph.size, finals, turned(emitting), turned(epsilons), scores[::-1])[::-1]
    total = np.logaddexp.reduce(alphas[-1] + finals)
    sources, targets, columns, weights = emitting
    for frame in range(len(scores) if total > -math.inf else 0):
        through = alphas[frame][sources] + weights + betas[frame + 1][targets]
        np.add.at(occupancies[frame], columns, np.exp(through + scores[frame, columns] - total))
    return total, occupancies


def by_listing_paths(graph, scores):
    def paths(state, read, weight):
        if len(read) == len(scores) and state in graph.finals:
            yield read, math.exp(weight - graph.finals[state])
        for source, to, label, cost in graph.arcs:
            if source == state and label == 0:
                yield from paths(to, read, weight - cost)
            elif source == state and len(read) < len(scores):
                score = float(scores[len(read), label - 1])
                yield from paths(to, [*read, label - 1], weight - cost + score)

    mass = 0
    occupancies = np.zeros(scores.shape)
    for read, probability in paths(0, [], 0):
        mass += probability
        occupancies[range(len(read)), read] += probability
    return (math.log(mass), occupancies / mass) if mass else (-math.inf, occupancies)
