import hashlib
import os
import pickle

import pytest

from sgld_theory.proof import judge
from sgld_theory.prover import decide_all


@pytest.fixture(scope="session", autouse=True)
def _own_kernel_cache(tmp_path_factory):
    """The tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SGLD_THEORY_CACHE", str(tmp_path_factory.mktemp("kernels")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_step_decided_once(tmp_path_factory):
    """Many tests and pages audit the same papers. In one run of pytest, its processes share the verdicts."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "verdicts"
    folder.mkdir(exist_ok=True)

    def remembering(claims, timeout):
        paths = {claim: folder / hashlib.sha256(repr(claim).encode()).hexdigest() for claim in claims}
        known = {claim: pickle.loads(path.read_bytes()) for claim, path in paths.items() if path.exists()}
        fresh = [claim for claim in paths if claim not in known]
        for claim, verdict in zip(fresh, decide_all(fresh, timeout), strict=True):
            known[claim] = verdict
            if not verdict.reason.startswith("not decided in"):
                (draft := base / "verdict").write_bytes(pickle.dumps(verdict))
                draft.replace(paths[claim])
        return [known[claim] for claim in claims]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judge, "decide_all", remembering)
        yield
