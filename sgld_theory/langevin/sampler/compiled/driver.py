"""Running the compiled sampler: seeding, threads, checkpoints, progress and divergence."""

import math
import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sgld_theory.langevin.problem import Array, Problem
from sgld_theory.langevin.problem.fields import whole
from sgld_theory.langevin.sampler.compiled import datasets, layout, programs
from sgld_theory.langevin.sampler.compiled.formulas import formulas
from sgld_theory.langevin.sampler.compiled.layout import BLOCK, LANES, Blocks
from sgld_theory.langevin.sampler.reference import Diverged, Progress, check_request, slots_of

SLICE = 2**27  # numbers touched in one call of the program: some 30 ms, after which it can be stopped
PROGRESS_SECONDS = 0.1


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return whole(os.environ.get("NUMBA_NUM_THREADS") or usable or 1, "NUMBA_NUM_THREADS", 1, 10**4)


def _start(problem: Problem, chains: int, seed: int) -> Blocks:
    across, count = layout.lies_across(problem), math.ceil(chains / BLOCK)
    stride = problem.d if across else layout.padded(problem.d)
    generator = np.random.default_rng(seed)
    w, live = np.zeros((count * BLOCK, stride)), np.zeros((count * BLOCK, stride), np.int8)
    states = generator.bit_generator.random_raw((count, 4 * LANES))
    keys = generator.bit_generator.random_raw((count, BLOCK))
    start = generator.normal(problem.start_mean, math.sqrt(problem.start_variance), (chains, problem.d))
    w[:chains, : problem.d], live[:chains, : problem.d] = start, -1

    def laid_out(rows: NDArray[Any]) -> NDArray[Any]:
        return (rows.reshape(count, BLOCK, stride).transpose(0, 2, 1) if across else rows).reshape(count, -1)

    return Blocks(laid_out(w), laid_out(live), np.zeros((count, BLOCK * stride)), states, keys)


class _Run:
    """One simulation. Threads advance disjoint spans of its blocks, and the cuts change no result."""

    def __init__(
        self, problem: Problem, chains: int, seed: int, dataset: Array | None, steps: list[int]
    ) -> None:
        self.problem, self.across = problem, layout.lies_across(problem)
        loss = formulas(problem.shape, self.across)
        self.data, self.blocks = datasets.prepare(problem, dataset), _start(problem, chains, seed)
        self.stride = self.blocks.w.shape[1] // BLOCK
        self.definitions = layout.definitions(problem.d, self.across) + loss.source
        self.coefficients = np.array(loss.coefficients)
        sampling = self.data.sampling
        samples = sampling.size if sampling.random or loss.reads_data_each_step else 0
        self.step_cost = BLOCK * (self.stride * (4 + samples) + 8 * samples)
        self.slots = slots_of(steps)
        self.states = np.empty((len(steps), chains, problem.d))
        self.done = np.zeros(len(self.blocks.w))  # steps, by block
        self.escapes: list[int] = []
        self.stopped = False

    def arguments(self, span: slice) -> tuple[Any, ...]:
        w, live, *others = (array[span] for array in self.blocks)
        blocks = Blocks._make(map(layout.aligned_copy, (w, live.astype(np.int64), *others)))
        scratch = layout.scratch(max(self.stride, self.data.points.shape[1]), 1 / self.data.sampling.size)
        return blocks, scratch, self.data.points, self.data.targets, self.data.sampling, self.coefficients

    def sizes(self, step: int, goal: int) -> tuple[Array, Array]:
        """η and the noise's spread at these steps, or just once if they are constant."""
        etas = self.problem.step_sizes(
            np.arange(step, goal if self.problem.schedule else step + 1, dtype=float)
        )
        return etas, np.sqrt(etas * (2 / float(self.problem.beta)))

    def advance(self, program: programs.Program, span: slice) -> None:
        arguments, shares = self.arguments(span), self.data.shares(self.blocks.keys[span])
        cost = self.step_cost * (span.stop - span.start)
        length = 1 if self.data.tallied_batch else max(1, SLICE // cost)
        step = 0
        for checkpoint in sorted(self.slots):
            while step < checkpoint:
                if self.stopped or (self.escapes and step >= min(self.escapes)):
                    return
                goal = min(checkpoint, step + length)
                if escape := program(*arguments, next(shares), *self.sizes(step, goal), step, goal):
                    self.escapes.append(escape)
                self.done[span] = step = goal
            self.record(span, arguments[0].w, checkpoint)

    def record(self, span: slice, w: Array, checkpoint: int) -> None:
        kept = self.states[:, span.start * BLOCK : span.stop * BLOCK]
        rows = (w.reshape(-1, self.stride, BLOCK).transpose(0, 2, 1) if self.across else w).reshape(
            -1, self.stride
        )
        kept[self.slots[checkpoint]] = rows[: kept.shape[1], : kept.shape[2]]

    def spans(self, threads: int) -> list[slice]:
        """Single blocks, or in a short run as many as make one slice, but at least four spans a thread."""
        count = len(self.blocks.w)
        cost = max(self.step_cost * max(self.slots), BLOCK * self.data.sampling.size * (self.stride + 8))
        size = max(1, min(SLICE // cost, math.ceil(count / (4 * threads))))
        return [slice(first, first + size) for first in range(0, count, size)]

    def work(self, program: programs.Program, spans: deque[slice]) -> None:
        while not self.stopped:
            try:
                span = spans.popleft()
            except IndexError:
                return
            self.advance(program, span)


def sample(
    problem: Problem,
    chains: int,
    seed: int,
    dataset: Array | None = None,
    checkpoints: Sequence[int] | None = None,
    progress: Progress | None = None,
    threads: int | None = None,
) -> Array:
    """What `reference.sample` returns, with the same law and other random numbers."""
    chains, seed, dataset, steps = check_request(problem, chains, seed, dataset, checkpoints)
    run = _Run(problem, chains, seed, dataset, steps)
    report = progress or (lambda label, done, total: None)
    total = chains * max(steps)
    report("sampling", 0, total)
    program = programs.program(
        run.definitions, (*run.arguments(slice(0)), np.empty((0, 0, 0)), *run.sizes(0, 1), 0, 0)
    )
    threads = threads or _cores()
    spans = deque(run.spans(threads))
    with ThreadPoolExecutor(threads) as pool:
        try:
            pending = {pool.submit(run.work, program, spans) for _ in range(min(threads, len(spans)))}
            while pending:
                finished, pending = wait(pending, PROGRESS_SECONDS, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                report("sampling", chains * float(run.done.mean()), total)
        finally:
            run.stopped = True
    if run.escapes:
        raise Diverged(min(run.escapes))
    return run.states


def dataset_counts(problem: Problem, chains: int, seed: int) -> NDArray[np.int64] | None:
    """How often each point is in each chain's own data set in `sample`, or None for a huge run."""
    counts = datasets.prepare(problem, None).fresh_counts(_start(problem, chains, seed).keys)
    return None if counts is None else counts[:chains]
