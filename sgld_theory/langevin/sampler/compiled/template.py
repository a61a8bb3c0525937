# mypy: allow-untyped-defs
"""The sampler's loops. `programs` compiles this text, followed by the definitions for one shape of problem.

Chains advance in blocks. A block's states lie end to end, each padded with zeros to `stride` numbers, so that
the update runs along full vectors in any dimension. Rows of data are padded alike, and read `WIDTH` numbers
at a time. A batch is taken a chunk at a time: the scratch arrays hold sample j of chain c at j * BLOCK + c.

That serves `each` and a margin. Any other loss lies ACROSS: coordinate i of chain c is at i * BLOCK + c, and
a lane follows one chain through the whole formula.
"""

from numba import njit

from sgld_theory.langevin.problem.shape import Span, factors
from sgld_theory.langevin.sampler.compiled import generator, maths  # noqa: F401 (the formulas call maths)
from sgld_theory.langevin.sampler.compiled.lanes import repeat, traced, where
from sgld_theory.langevin.sampler.compiled.layout import ABREAST, BLOCK, CHUNK, GROUP, LANES, PART, word_at
from sgld_theory.langevin.sampler.reference import ESCAPE

# These are defined again for each program.
WIDTH = 8
SUMS = 4  # rows that are summed side by side
TILED = False  # whether a row is longer than WIDTH
DEGREE = 0  # of each_slope in z. With 0 it needs no data, and with 1 only the batch's mean
HAS_MARGIN = False
HAS_TARGET = False  # whether the margin reads y
ACROSS = False
DIMENSION = 0  # of w, for a loss that lies across
FEATURES: tuple[tuple[tuple[bool, int, int], ...], ...] = ()  # the spans of each, for a loss that lies across


inlined = njit(inline="always")  # by Numba, since LLVM would first compile each one on its own


def each_slope(w, z, coefficients):
    raise NotImplementedError


def rest_slopes(*features_and_coefficients):
    """In each feature that depends on w. A margin's features are u and y."""
    raise NotImplementedError


@traced
def load_state(states, lane):
    return tuple(states.load(lane + i * LANES, PART) for i in range(4))


@traced
def store_state(states, lane, state):
    for i, word in enumerate(state):
        states.store(lane + i * LANES, word)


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
    rows.store(at, generator.below(word_at(keys.load(chain, LANES), rows.load(at, LANES)), count))


def row_of(points, rows, at, stride, tile):
    return points.load(rows.load(at) * (stride if TILED else WIDTH) + tile, WIDTH)


@traced
def no_sums(zero):
    return (zero.spread(WIDTH),) * SUMS


@traced
def add_plain(totals, points, rows, at, stride, tile):
    return tuple(x + row_of(points, rows, at + i, stride, tile) for i, x in enumerate(totals))


@traced
def add_weighted(totals, points, rows, weights, at, stride, tile):
    return tuple(
        x + row_of(points, rows, at + i, stride, tile) * weights.load(at + i) for i, x in enumerate(totals)
    )


@traced
def scaled(totals, factor):
    return tuple(x * factor for x in totals)


@traced
def add_sums(totals, sums, at, stride):
    return tuple(x + sums.load(at + stride * i, WIDTH) for i, x in enumerate(totals))


@traced
def write_sums(sums, at, stride, totals):
    for i, total in enumerate(totals):
        sums.store(at + stride * i, total)


@traced
def read_tile(w, at):
    return w.load(at, WIDTH)


@traced
def store_product(products, sample, part, points, rows, at, stride, tile):
    """Add a tile's share of an inner product, summed down to four lanes at most."""
    terms, lanes = part * row_of(points, rows, at, stride, tile), min(WIDTH, 4)
    total = sum((terms[j : j + 8] for j in range(8, WIDTH, 8)), terms[:8])
    total = total[:4] + total[4:] if WIDTH > 4 else total
    if TILED:
        total = total + where(tile.equals(0).spread(4), 0.0, products.load(sample * 4, 4))
    products.store(sample * lanes, total)


@traced
def finish_margins(products, sample, targets, rows, weights, slopes, at, coefficients):
    sums = products.load(sample * min(WIDTH, 4), ABREAST * GROUP * min(WIDTH, 4))
    if WIDTH > 2:
        pairs = [i for i in range(len(sums)) if i % 4 < 2]  # lanes that move in pairs are cheap to shuffle
        sums = sums.take(pairs) + sums.take(i + 2 for i in pairs)
    ys = [targets.gather(rows.load(at + j * BLOCK, GROUP)) for j in range(ABREAST * HAS_TARGET)]
    y = ys[0].joined(ys[1]).joined(ys[2].joined(ys[3])) if HAS_TARGET else None
    (found,) = rest_slopes(sums[::2] + sums[1::2] if WIDTH > 1 else sums, y, coefficients)
    for j in range(ABREAST):
        slopes.store(at + j * BLOCK, found[j * GROUP : (j + 1) * GROUP] * weights.load(at + j * BLOCK, GROUP))


@traced
def lay_out(z, scales, to, points, rows, weights, at, stride, tile):
    z.store(to, row_of(points, rows, at, stride, tile))
    scales.store(to, weights.load(at).spread(WIDTH))


@traced
def add_each_slope(w, z, scales, force, at, coefficients):
    (slope,), scale = each_slope(w.load(at, LANES), z.load(at, LANES), coefficients), scales.load(at, LANES)
    force.store(at, force.load(at, LANES) + where(scale > 0.0, scale * slope, 0.0))


def few_alike(items):
    """Groups of the items whose first spans have one length, small enough to stay in registers."""
    for length in sorted({item[0].length for item in items}):
        alike = [item for item in items if item[0].length == length]
        yield from ((length, alike[i : i + 4]) for i in range(0, len(alike), 4))


@traced
def add_gradients_across(force, row, w, points, width, rows, weights, at, chain, coefficients):
    """Of one sample, for GROUP chains. `row` gets their rows of data, with the chains along the lanes."""
    builder, weight = at.builder, weights.load(at, GROUP)
    starts = [rows.load(at + lane) * width for lane in range(GROUP)]
    features = [tuple(map(Span._make, spans)) for spans in FEATURES]
    spans = {span for feature in features for span in feature if not span.moves}

    def read(span, i):
        place = i + span.start
        return w.load(chain + place * BLOCK, GROUP) if span.moves else row.load(place * GROUP, GROUP)

    def add(span, i, amount):
        place = chain + (i + span.start) * BLOCK
        force.store(place, force.load(place, GROUP) + amount)

    def lay_out_four(i):
        tiles = [points.load(start + i * 4, 4) for start in starts]
        while len(tiles) > 1:
            tiles = [a.joined(b) for a, b in zip(tiles[::2], tiles[1::2], strict=True)]
        for column in range(4):
            row.store((i * 4 + column) * GROUP, tiles[0][column::4])
        return ()

    def weighted(slope):
        return where(weight > 0.0, weight * slope, 0.0)

    def add_each(i):
        (slope,) = each_slope(read(Span(True, 0, 1), i), read(Span(False, 0, 1), i), coefficients)
        add(Span(True, 0, 1), i, weighted(slope))
        return ()

    columns = max([DIMENSION * (DEGREE > 0), *(span.start + span.length for span in spans)])
    repeat(builder, -(-columns // 4), lay_out_four)
    repeat(builder, DIMENSION * (DEGREE > 0), add_each)
    values = {feature: read(feature[0], 0) for feature in features if len(feature) == 1}
    for length, pairs in few_alike([feature for feature in features if feature[1:]]):

        def add_products(i, *totals, pairs=pairs):
            return [total + read(a, i) * read(b, i) for total, (a, b) in zip(totals, pairs, strict=True)]

        totals = repeat(builder, length, add_products, *[weight.like(0.0)] * len(pairs))
        values |= zip(pairs, totals, strict=True)
    moving = [feature for feature in features if feature[0].moves]
    slopes = rest_slopes(*map(values.get, features), coefficients) if moving else ()
    pulls = [(*pair, x) for feature, x in zip(moving, slopes, strict=True) for pair in factors(feature)]
    for length, some in few_alike(pulls):
        scaled = [(a, b, weighted(slope)) for a, b, slope in some]

        def add_pulls(i, some=scaled):
            for span, amount in [(a, pull * read(b, i) if b else pull) for a, b, pull in some]:
                add(span, i, amount)
            return ()

        repeat(builder, length, add_pulls)


@traced
def draw_words(state, noise, at):
    for place in (at, at + LANES):
        state, word = generator.words(state)
        noise.store(place, word.reals())
    return state


@traced
def square_radius(noise, at):
    noise.store(at, generator.squared_radius(noise.load(at, LANES).bits()))


def normals(noise, at):
    first, second = generator.box_muller(noise.load(at, LANES), noise.load(at + LANES, LANES).bits())
    return first.joined(second)


@traced
def no_squares(zero):
    return zero.spread(2 * LANES)


@traced
def move(w, live, means, force, at, noise, place, eta, spread, coefficients, squares):
    """W - eta * g + spread * noise on one vector, but 0 on padding. Adds its squares to the others."""
    new = w.load(at, 2 * LANES)
    if DEGREE < 2:
        new = new - each_slope(new, means.load(at, len(new)), coefficients)[0] * eta
    if DEGREE == 2 or HAS_MARGIN or ACROSS:
        new = new - force.load(at, len(new)) * eta
    new = ((new + normals(noise, place) * spread).bits() & live.load(at, len(new))).reals()
    w.store(at, new)
    return squares + new * new


@traced
def may_have_escaped(squares):
    return ((squares < ESCAPE**2 / 2) ^ 1).any().scalar()


@inlined
def choose_rows(rows, states, keys, sampling, start, samples):
    """The points at `samples` places of each chain's batch, from `start` on."""
    if sampling.draws:
        for lane in range(0, LANES, PART):
            state = load_state(states, lane)
            for at in range(0, samples * BLOCK, LANES):
                state = draw_positions(state, sampling.positions, rows, at + lane)
            store_state(states, lane, state)
    else:
        for at in range(0, samples * BLOCK, LANES):
            list_position(start + at // BLOCK, rows, at)
    if sampling.looks_up:
        for at in range(0, samples * BLOCK, LANES):
            look_up(keys, at % BLOCK, sampling.points, rows, at)


@inlined
def draw_noise(noise, states, count):
    """What `normals` reads, in passes whose rounds are short enough for the processor to overlap."""
    for lane in range(0, LANES, PART):
        state = load_state(states, lane)
        for at in range(0, count, 2 * LANES):
            state = draw_words(state, noise, at + lane)
        store_state(states, lane, state)
    for at in range(0, count, 2 * LANES):
        square_radius(noise, at)


@inlined
def add_rows(sums, group, count, points, rows, weights, equal, samples, first):
    """Add the weighted rows of `count` chains, from `group` on, to their sums."""
    stride = points.shape[1] if TILED else WIDTH
    for chain in range(group, group + count, SUMS):
        for tile in range(0, stride, WIDTH):
            totals = no_sums(0.0)
            if equal:
                for j in range(samples):
                    totals = add_plain(totals, points, rows, j * BLOCK + chain, stride, tile)
                totals = scaled(totals, weights[0])
            else:
                for j in range(samples):
                    totals = add_weighted(totals, points, rows, weights, j * BLOCK + chain, stride, tile)
            if not first:
                totals = add_sums(totals, sums, chain * stride + tile, stride)
            write_sums(sums, chain * stride + tile, stride, totals)


@inlined
def add_margin_gradients(
    force, slopes, products, w, points, targets, rows, weights, samples, first, coefficients
):
    """GROUP chains at a time, so that their rows are still in the first cache when they are read again."""
    stride = points.shape[1] if TILED else WIDTH
    for group in range(0, BLOCK, GROUP):
        for chain in range(GROUP):
            for tile in range(0, stride, WIDTH):
                part = read_tile(w, (group + chain) * stride + tile)
                for j in range(samples):
                    at = j * BLOCK + group + chain
                    store_product(products, j * GROUP + chain, part, points, rows, at, stride, tile)
        for j in range(0, samples, ABREAST):
            finish_margins(
                products, j * GROUP, targets, rows, weights, slopes, j * BLOCK + group, coefficients
            )
        add_rows(force, group, GROUP, points, rows, slopes, False, samples, first)


@inlined
def add_each_gradients(force, z, scales, w, points, rows, weights, samples, coefficients):
    """A sample at a time, with the chains' rows laid out like their states."""
    stride = points.shape[1] if TILED else WIDTH
    for j in range(samples):
        for chain in range(BLOCK):
            at = j * BLOCK + chain
            for tile in range(0, stride, WIDTH):
                lay_out(z, scales, chain * stride + tile, points, rows, weights, at, stride, tile)
        for at in range(0, BLOCK * stride, LANES):
            add_each_slope(w, z, scales, force, at, coefficients)


@inlined
def update(w, live, means, force, noise, states, eta, spread, coefficients):
    """One step of a block. Tells whether a chain has escaped."""
    squares = no_squares(0.0)
    for start in range(0, len(w), len(noise)):
        count = min(len(noise), len(w) - start)
        draw_noise(noise, states, count)
        for at in range(start, start + count, 2 * LANES):
            squares = move(w, live, means, force, at, noise, at - start, eta, spread, coefficients, squares)
    escaped = False
    for at in range(len(w) * may_have_escaped(squares)):
        escaped |= not abs(w[at]) < ESCAPE
    return escaped


def advance(blocks, scratch, points, targets, sampling, coefficients, shares, etas, spreads, done, goal):
    """Take every block from step `done` to step `goal`. The first step at which a chain escapes, or 0.

    `etas` and `spreads` are those of these steps, or hold one value for them all.
    """
    rows, weights, slopes, products, force, z, scales = scratch
    noise = slopes  # they are never needed together
    escape = 0
    for block in range(len(blocks.w)):
        w, live, means = blocks.w[block], blocks.live[block], blocks.means[block]
        states, keys = blocks.states[block], blocks.keys[block]
        for step in range(done + 1, goal + 1):
            new_means = DEGREE == 1 and (step == 1 or sampling.random)
            if ACROSS or (DEGREE == 2 and not HAS_MARGIN):
                force[:] = 0.0
            reads = new_means or DEGREE == 2 or HAS_MARGIN or ACROSS
            for start in range(0, sampling.size if reads else 0, CHUNK):
                samples, first = min(CHUNK, sampling.size - start), start == 0
                choose_rows(rows, states, keys, sampling, start, samples)
                if sampling.tallied:
                    for at in range(samples * BLOCK):
                        weights[at] = shares[block, at % BLOCK, start + at // BLOCK]
                if new_means:
                    add_rows(means, 0, BLOCK, points, rows, weights, not sampling.tallied, samples, first)
                if HAS_MARGIN:
                    add_margin_gradients(
                        force,
                        slopes,
                        products,
                        w,
                        points,
                        targets,
                        rows,
                        weights,
                        samples,
                        first,
                        coefficients,
                    )
                if ACROSS:
                    for chain in range(0, BLOCK, GROUP):
                        for at in range(chain, samples * BLOCK, BLOCK):
                            add_gradients_across(
                                force, z, w, points, points.shape[1], rows, weights, at, chain, coefficients
                            )
                elif DEGREE == 2:
                    add_each_gradients(force, z, scales, w, points, rows, weights, samples, coefficients)
            now = min(step - done, len(etas)) - 1
            if update(w, live, means, force, noise, states, etas[now], spreads[now], coefficients):
                escape = goal = step
                break
    return escape
