"""The pruning rule of src/lib/decode/core/rule.h in its plainest form, and random inputs for it."""

import struct

import numpy as np

F = np.float32
INFINITY = F("inf")
LARGEST = np.finfo(F).max


def random_graph(rng, states, labels, most_arcs=4, epsilons=0.25):
    """Arcs (source, next, ilabel, olabel, cost) by source, and final costs. The start is state 0.

    Input epsilons follow a hidden order, so they form no cycle. Some costs are negative, and in
    half of the graphs they are coarse, so that there are ties.
    """
    order = rng.permutation(states)
    grain = rng.choice([2, 1000])
    arcs = []
    for source in range(states):
        for _ in range(rng.randint(source == 0, most_arcs + 1)):
            target = rng.randint(states)
            is_epsilon = order[source] < order[target] and rng.rand() < 2 * epsilons
            label = 0 if is_epsilon else rng.randint(1, labels + 1)
            cost = F(round(rng.uniform(-0.5, 3) * grain) / grain)
            arcs.append((source, target, label, rng.randint(4), cost))
    finals = {state: F(rng.randint(4) / 2) for state in range(states) if rng.rand() < 0.3}
    return arcs, finals


def random_scores(rng, frames, columns):
    grain = rng.choice([1, 1000])
    scores = (-np.round(rng.uniform(0, 5, (frames, columns)) * grain) / grain).astype(F)
    scores[rng.rand(frames, columns) < 0.02] = -INFINITY
    return scores


def graph_text(graph):
    arcs, finals = graph
    lines = [f"{s} {n} {i} {o} {float(cost):.9g}" for s, n, i, o, cost in arcs]
    return "\n".join(lines + [f"{state} {cost}" for state, cost in finals.items()]) + "\n"


def matrix_table(entries):
    header = struct.Struct("<bibi")
    return b"".join(
        key.encode() + b" \0BFM " + header.pack(4, len(m), 4, m.shape[1]) + m.astype(F).tobytes()
        for key, m in entries
    )


def parse_lattices(data):
    """By key, a list of (final weight, arcs) for each state of a binary table."""
    lattices = {}
    at = 0
    while at < len(data):
        space = data.index(b" ", at)
        states = lattices[data[at:space].decode()] = []
        (count,) = struct.unpack_from("<q", data, space + 51)
        at = space + 67
        for _ in range(count):
            graph, acoustic, num_arcs = struct.unpack_from("<ffq", data, at)
            arcs = list(struct.iter_unpack("<iiffi", data[at + 16 : at + 16 + 20 * num_arcs]))
            states.append(((graph, acoustic), arcs))
            at += 16 + 20 * num_arcs
    return lattices


def close_frame(arcs, frame, entering, cutoff):
    """The frame's token costs, and its links (source, target, arc index, slack)."""
    costs = {}
    for _, state, _, cost in entering:
        costs[state] = min(cost, costs.get(state, INFINITY))
    epsilons = [(index, arc) for index, arc in enumerate(arcs) if arc[2] == 0]
    while True:
        steps = [
            ((frame, arc[0]), arc[1], index, costs[arc[0]] + arc[4])
            for index, arc in epsilons
            if arc[0] in costs and costs[arc[0]] + arc[4] <= cutoff
        ]
        better = {s: cost for _, s, _, cost in steps if cost < costs.get(s, INFINITY)}
        if not better:
            links = entering + steps
            return costs, [(a, (frame, s), index, cost - costs[s]) for a, s, index, cost in links]
        costs.update(better)


def forward(arcs, scores, beam, min_active, max_active, scale):
    """The last frame's number and token costs, and all links."""
    costs, links = close_frame(arcs, 0, [(None, 0, None, F(0))], min(beam, LARGEST))
    for frame, row in enumerate(scores):
        ranked = sorted(costs, key=lambda state, costs=costs: (costs[state], state))
        best = costs[ranked[0]]
        within = sum(cost <= best + beam for cost in costs.values())
        kept = ranked[: min(max(within, min_active), max_active)]
        width = beam if len(kept) == within else costs[kept[-1]] - best + F(0.5)
        width = INFINITY if len(costs) <= min_active else width
        candidates = [
            ((frame, s), n, index, ((costs[s] - best) + cost) + scale * -row[label - 1])
            for index, (s, n, label, _, cost) in enumerate(arcs)
            if label and s in kept
        ]
        cutoff = min(min((c[3] for c in candidates), default=INFINITY) + width, LARGEST)
        candidates = [candidate for candidate in candidates if candidate[3] <= cutoff]
        if not candidates:
            return frame, costs, links
        costs, new_links = close_frame(arcs, frame + 1, candidates, cutoff)
        links += new_links
    return len(scores), costs, links


def prune(links, extras, lattice_beam):
    while relax(links, extras):
        pass
    return [link for link in links if link[3] + extras.get(link[1], INFINITY) <= lattice_beam]


def relax(links, extras):
    changed = False
    for source, target, _, slack in reversed(links):
        if slack + extras.get(target, INFINITY) < extras.get(source, INFINITY):
            extras[source] = slack + extras[target]
            changed = True
    return changed


def number_tokens(links):
    depths = {target: 0 for _, target, _, _ in links}
    epsilons = [(a, b) for a, b, _, _ in links if a and a[0] == b[0]]
    while deeper := {b: depths[a] + 1 for a, b in epsilons if depths[a] >= depths[b]}:
        depths.update(deeper)
    order = sorted(depths, key=lambda token: (token[0], depths[token], token[1]))
    return {token: number for number, token in enumerate(order)}


def search(graph, scores, beam, lattice_beam, min_active, max_active, scale):
    """The lattice as parse_lattices gives it, and whether it is partial."""
    arcs, finals = graph
    last, costs, links = forward(arcs, scores, F(beam), min_active, max_active, F(scale))
    is_partial = last < len(scores) or not finals.keys() & costs.keys()
    endings = {state: F(0) if is_partial else finals.get(state, INFINITY) for state in costs}
    best = min(costs[state] + endings[state] for state in costs)
    final_extras = {(last, state): costs[state] + endings[state] - best for state in costs}
    limit = min(F(lattice_beam), LARGEST)
    links = prune(links, dict(final_extras), limit)
    numbers = number_tokens(links)
    states = [((INFINITY, INFINITY), []) for _ in numbers]
    for token, extra in final_extras.items():
        if extra <= limit:
            states[numbers[token]] = ((endings[token[1]], 0), [])
    for source, target, index, _ in sorted((k for k in links if k[0]), key=lambda link: link[2]):
        _, _, ilabel, olabel, cost = arcs[index]
        acoustic = -scores[source[0], ilabel - 1] if ilabel else 0
        states[numbers[source]][1].append((ilabel, olabel, cost, acoustic, numbers[target]))
    return states, is_partial


def write_search(sh, states, lengths, columns=20, keys=None):
    """Writes the files `graph` and `scores`, and returns the scores."""
    rng = np.random.RandomState(5)
    sh.write("graph", graph_text(random_graph(rng, states, 20, 9, epsilons=0.1)))
    scores = [random_scores(rng, rows, columns) for rows in lengths]
    sh.write("scores", matrix_table(zip(keys or map(str, range(len(scores))), scores, strict=True)))
    return scores
