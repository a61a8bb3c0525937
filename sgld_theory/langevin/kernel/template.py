# mypy: allow-untyped-defs
"""The loops of the kernel. `cache` compiles this text, followed by the definitions for one shape of problem.

Chains advance in blocks. A block's states lie end to end, each padded with zeros to `stride` numbers, so that
the update runs along full vectors in any dimension. Rows of data are padded alike, and read `WIDTH` numbers
at a time. A batch is taken a chunk at a time: the scratch arrays hold sample j of chain c at j * BLOCK + c.
"""

from numba import njit

from sgld_theory.langevin.kernel import generator, maths  # noqa: F401 (the formulas call maths)
from sgld_theory.langevin.kernel.lanes import traced, where
from sgld_theory.langevin.kernel.layout import ABREAST, BLOCK, CHUNK, GROUP, LANES
from sgld_theory.langevin.sampler import ESCAPE

# These are defined again for each kernel.
WIDTH = 8
TILED = False  # whether a row is longer than WIDTH
DEGREE = 0  # of each_slope in z. With 0 it needs no data, and with 1 only the batch's mean
HAS_MARGIN = False


def each_slope(w, z, coefficients):
    raise NotImplementedError


def margin_slope(u, coefficients):
    raise NotImplementedError


@traced
def load_state(states):
    return tuple(states.load(i * LANES, LANES) for i in range(4))


@traced
def store_state(states, state):
    for i, word in enumerate(state):
        states.store(i * LANES, word)


@traced
def draw_positions(state, count, rows, at):
    state, word = generator.words(state)
    rows.store(at, generator.below(word, count))
    return state


@traced
def list_position(position, rows, at):
    rows.store(at, position.spread(LANES))


@traced
def look_up(keys, chain, count, rows, at):
    """A chain's own data set is never stored: its key and a position in it decide the point."""
    rows.store(at, generator.below(generator.word_at(keys.load(chain, LANES), rows.load(at, LANES)), count))


@traced
def read(array, at):
    return array.load(at, WIDTH)


@traced
def read_one(array, at):
    return array.load(at)


@traced
def read_row(points, rows, at, stride, tile):
    return points.load(rows.load(at) * stride + tile if TILED else rows.load(at) * WIDTH, WIDTH)


@traced
def write(array, at, row):
    array.store(at, row)


@traced
def filled(value):
    return value.spread(WIDTH)


@traced
def add_scaled(total, row, scale):
    return total + row * scale


@traced
def store_product(products, sample, w, row, first):
    """Add a tile's share of an inner product, folded to at most GROUP lanes."""
    terms, width = w * row, min(WIDTH, GROUP)
    total = terms[:width]
    for i in range(width, WIDTH, width):
        total = total + terms[i : i + width]
    if TILED:
        total = total + where(first.spread(width), total.like(0.0), products.load(sample * width, width))
    products.store(sample * width, total)


@traced
def finish_margins(products, sample, weights, slopes, at, coefficients):
    width = min(WIDTH, GROUP)
    margins = products.load(sample * width, ABREAST * GROUP * width)
    while len(margins) > ABREAST * GROUP:
        margins = margins[::2] + margins[1::2]
    found = margin_slope(margins, coefficients)
    for j in range(ABREAST):
        slopes.store(at + j * BLOCK, found[j * GROUP : (j + 1) * GROUP] * weights.load(at + j * BLOCK, GROUP))


@traced
def add_each_slope(w, z, scales, force, at, coefficients):
    slope, scale = each_slope(w.load(at, LANES), z.load(at, LANES), coefficients), scales.load(at, LANES)
    force.store(at, force.load(at, LANES) + where(scale > 0.0, scale * slope, 0.0))


@traced
def draw_noise(state):
    return generator.normals(state)


@traced
def move(w, live, means, force, at, noise, eta, spread, coefficients):
    """W - eta * g + spread * noise on one vector, but 0 on padding. Tells which lanes are in range."""
    old = w.load(at, LANES)
    new = old + noise * spread
    if DEGREE < 2:
        new = new - each_slope(old, means.load(at, LANES), coefficients) * eta
    if DEGREE == 2 or HAS_MARGIN:
        new = new - force.load(at, LANES) * eta
    new = where(live.load(at, LANES) > 0, new, 0.0)
    w.store(at, new)
    return abs(new) < ESCAPE


@traced
def either_escaped(first, second):
    return ((first & second) ^ 1).any().scalar()


@njit
def choose_rows(rows, states, keys, sampling, start, samples):
    """The points at `samples` places of each chain's batch, from `start` on."""
    state = load_state(states)
    for at in range(0, samples * BLOCK, LANES):
        if sampling.draws:
            state = draw_positions(state, sampling.positions, rows, at)
        else:
            list_position(start + at // BLOCK, rows, at)
        if sampling.looks_up:
            look_up(keys, at % BLOCK, sampling.points, rows, at)
    store_state(states, state)


@njit
def add_rows(sums, chains, points, rows, weights, samples, first):
    """Add each chain's rows, with their weights, to its sum."""
    stride = points.shape[1] if TILED else WIDTH
    for chain in chains:
        for tile in range(0, stride, WIDTH):
            total = filled(0.0) if first else read(sums, chain * stride + tile)
            for j in range(samples):
                at = j * BLOCK + chain
                total = add_scaled(total, read_row(points, rows, at, stride, tile), read_one(weights, at))
            write(sums, chain * stride + tile, total)


@njit
def add_margin_gradients(force, slopes, products, w, points, rows, weights, samples, first, coefficients):
    """GROUP chains at a time, so that their rows are still in the first cache when they are read again."""
    stride = points.shape[1] if TILED else WIDTH
    for group in range(0, BLOCK, GROUP):
        for chain in range(GROUP):
            for tile in range(0, stride, WIDTH):
                part = read(w, (group + chain) * stride + tile)
                for j in range(samples):
                    row = read_row(points, rows, j * BLOCK + group + chain, stride, tile)
                    store_product(products, j * GROUP + chain, part, row, tile == 0)
        for j in range(0, samples, ABREAST):
            finish_margins(products, j * GROUP, weights, slopes, j * BLOCK + group, coefficients)
        add_rows(force, range(group, group + GROUP), points, rows, slopes, samples, first)


@njit
def add_each_gradients(force, z, scales, w, points, rows, weights, samples, coefficients):
    """A sample at a time, with the chains' rows laid out like their states."""
    stride = points.shape[1] if TILED else WIDTH
    for j in range(samples):
        for chain in range(BLOCK):
            at = j * BLOCK + chain
            for tile in range(0, stride, WIDTH):
                write(z, chain * stride + tile, read_row(points, rows, at, stride, tile))
                write(scales, chain * stride + tile, filled(read_one(weights, at)))
        for at in range(0, BLOCK * stride, LANES):
            add_each_slope(w, z, scales, force, at, coefficients)


@njit
def update(w, live, means, force, states, eta, spread, coefficients):
    """One step of a block. Tells whether a chain has escaped."""
    state, escaped = load_state(states), False
    for at in range(0, len(w), 2 * LANES):
        state, first, second = draw_noise(state)
        escaped |= either_escaped(
            move(w, live, means, force, at, first, eta, spread, coefficients),
            move(w, live, means, force, at + LANES, second, eta, spread, coefficients),
        )
    store_state(states, state)
    return escaped


def advance(blocks, scratch, points, sampling, eta, spread, coefficients, shares, done, goal):
    """Take every block from step `done` to step `goal`. The first step at which a chain escapes, or 0."""
    rows, weights, slopes, products, force, z, scales = scratch
    escape = 0
    for block in range(len(blocks.w)):
        w, live, means = blocks.w[block], blocks.live[block], blocks.means[block]
        states, keys = blocks.states[block], blocks.keys[block]
        for step in range(done + 1, goal + 1):
            new_means = DEGREE == 1 and (step == 1 or sampling.random)
            if DEGREE == 2 and not HAS_MARGIN:
                force[:] = 0.0
            for start in range(0, sampling.size if new_means or DEGREE == 2 or HAS_MARGIN else 0, CHUNK):
                samples, first = min(CHUNK, sampling.size - start), start == 0
                choose_rows(rows, states, keys, sampling, start, samples)
                if sampling.tallied:
                    for at in range(samples * BLOCK):
                        weights[at] = shares[block, at % BLOCK, start + at // BLOCK]
                if new_means:
                    add_rows(means, range(BLOCK), points, rows, weights, samples, first)
                if HAS_MARGIN:
                    add_margin_gradients(
                        force, slopes, products, w, points, rows, weights, samples, first, coefficients
                    )
                if DEGREE == 2:
                    add_each_gradients(force, z, scales, w, points, rows, weights, samples, coefficients)
            if update(w, live, means, force, states, eta, spread, coefficients):
                escape = goal = step
                break
    return escape
