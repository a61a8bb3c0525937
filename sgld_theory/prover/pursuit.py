"""Many inquiries at once. Each goes on as soon as its own claims are decided, so that no core waits."""

from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from threading import Event, Thread
from typing import Any, NamedTuple, TypeAlias, TypeVar

from sgld_theory import workers
from sgld_theory.kernel.claim import Claim, Verdict
from sgld_theory.prover.evidence import as_written, packed
from sgld_theory.prover.memory import Memory, remembering
from sgld_theory.workers import Call, Lost

Q = TypeVar("Q", bound=Hashable)
T = TypeVar("T")

_MOST_WORKERS = 8
_GRACE = 0.25  # seconds after the limit, for a search that is about to stop by itself


class Asked(NamedTuple):
    claim: Claim
    timeout: float  # in seconds of processor time
    task: str = "decide"


# A plan yields a list of what it has `Asked` and of other plans, and is sent their verdicts and results.
Plan: TypeAlias = Generator[list[Any], list[Any], T]


def together(
    inquiries: Sequence[Generator[list[Q], list[Verdict], T]],
    meaning: Callable[[Q], Asked],
    known: dict[Q, Verdict],
    progress: Callable[[int, int], object] | None = None,
) -> Plan[list[T]]:
    """What each inquiry returns. It yields questions, and is sent their verdicts, which `known` gains."""
    finished = count(1)

    def asking(inquiry: Generator[list[Q], list[Verdict], T]) -> Plan[T]:
        verdicts: Any = None
        while True:
            try:
                questions = inquiry.send(verdicts)
            except StopIteration as end:
                if progress:
                    progress(next(finished), len(inquiries))
                return end.value
            if new := [each for each in questions if each not in known]:
                known.update(zip(new, (yield list(map(meaning, new))), strict=True))
            verdicts = [known[each] for each in questions]

    return (yield list(map(asking, inquiries)))


def carry_out(plan: Plan[T], cache: bool, stopped: Event | None = None) -> T:
    with remembering(cache) as memory:
        pursuit = _Pursuit(memory, deque([whole := _Going(plan)]))
        with closing(in_workers(pursuit.next_call)) as answers:
            for (question, asked, argument), answer in answers:
                if stopped and stopped.is_set():
                    break
                pursuit.receive(question, asked, argument, answer)
    return whole.result


@contextmanager
def meanwhile(plans: Sequence[Plan[T]], cache: bool) -> Iterator[list[Future[T]]]:
    """Carry out the plans while the block runs, the first before the rest. Leaving the block stops them."""
    results, stopped = [Future[T]() for _ in plans], Event()

    def kept(plan: Plan[T], result: Future[T]) -> Plan[None]:
        result.set_result((yield from plan))

    def everything() -> Plan[None]:
        yield list(map(kept, plans, results))[::-1]

    def work() -> None:
        try:
            carry_out(everything(), cache, stopped)
        except BaseException as error:
            for result in (each for each in results if not each.done()):
                result.set_exception(error)

    (thread := Thread(target=work)).start()
    try:
        yield results
    finally:
        stopped.set()
        thread.join()


def prepare() -> None:
    workers.prepare("sgld_theory.prover.deciding", min(workers.cores(), _MOST_WORKERS))


def call(tag: object, task: str, arguments: tuple[Any, ...], timeout: float) -> Call:
    return Call(tag, f"sgld_theory.prover.{task}", arguments, timeout + _GRACE)


def in_workers(next_call: Callable[[], Call | None]) -> Generator[tuple[Any, Any], None, None]:
    """As each call finishes, its tag and its answer, or None if its time ran out."""
    with closing(workers.stream(next_call, min(workers.cores(), _MOST_WORKERS))) as finished:
        for tag, answer in finished:
            if isinstance(answer, Lost) and not answer.overran:
                raise RuntimeError(f"a worker of the prover died, with exit code {answer.code}")
            yield tag, None if isinstance(answer, Lost) else answer


@dataclass(eq=False)
class _Going:
    """A plan or a question that is under way, and those who wait for it."""

    plan: Any = None
    parts: list["_Going"] | None = None  # what the plan last yielded
    missing: int = 0  # how many of them are unfinished
    waiting: list["_Going"] | None = field(default_factory=list)  # None once there is a result
    result: Any = None


@dataclass
class _Pursuit:
    """The plan that was last yielded or answered goes first, and the others fill the time that it waits.

    So a proof's last steps, which tend to be its hardest, are not left until a core would stand idle.
    """

    memory: Memory
    ready: deque[_Going]
    calls: deque[Call] = field(default_factory=deque)
    questions: dict[Asked, _Going] = field(default_factory=dict)

    def next_call(self) -> Call | None:
        while self.ready and not self.calls:
            self._advance(self.ready.popleft())
        return self.calls.popleft() if self.calls else None

    def receive(self, question: _Going, asked: Asked, argument: tuple[str, ...] | None, answer: Any) -> None:
        """The answer is to a replay if there is a remembered `argument`, and otherwise to a search."""
        if argument is None:
            found, repeatable = answer or (None, False)
            verdict = Verdict("unknown", f"not decided in {asked.timeout:g} s") if found is None else found
            if repeatable or asked.claim.brief or verdict.evidence is not None:
                self.memory.keep(*asked, verdict)
            self._finish(question, replace(verdict, claim=asked.claim))
        elif answer is not None and answer.evidence is not None:
            self._finish(question, replace(answer, argument=argument, claim=asked.claim))
        else:
            self._search(question, asked)

    def _advance(self, going: _Going) -> None:
        try:
            yielded = going.plan.send(going.parts and [each.result for each in going.parts])
        except StopIteration as end:
            self._finish(going, end.value)
            return
        going.parts = [self._question(each) if isinstance(each, Asked) else _Going(each) for each in yielded]
        self.ready.extendleft(each for each in going.parts if each.plan)
        for each in going.parts:
            if each.waiting is not None:
                each.waiting.append(going)
                going.missing += 1
        if not going.missing:
            self.ready.appendleft(going)

    def _question(self, asked: Asked) -> _Going:
        if known := self.questions.get(asked):
            return known
        self.questions[asked] = question = _Going()
        asked = asked._replace(claim=as_written(asked.claim))
        if not (entry := self.memory.recall(*asked)):
            self._search(question, asked)
        elif "evidence" in entry:
            tag, arguments = (question, asked, entry["argument"]), (packed(asked.claim), entry["evidence"])
            self.calls.append(call(tag, "evidence:replay", arguments, asked.timeout))
        else:
            self._finish(question, Verdict("unknown", entry["reason"], claim=asked.claim))
        return question

    def _search(self, question: _Going, asked: Asked) -> None:
        arguments = asked.task, packed(asked.claim), asked.timeout
        self.calls.append(call((question, asked, None), "deciding:answer", arguments, asked.timeout))

    def _finish(self, going: _Going, result: object) -> None:
        for each in going.waiting or ():
            each.missing -= 1
            if not each.missing:
                self.ready.appendleft(each)
        going.result, going.waiting, going.parts = result, None, None
