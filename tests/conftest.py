import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_kernel_cache(tmp_path_factory):
    """The tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SGLD_THEORY_CACHE", str(tmp_path_factory.mktemp("kernels")))
        yield
