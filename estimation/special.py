"""SciPy's special functions, loaded at the first call: loading them takes longer than opening the window."""

from collections.abc import Callable
from types import ModuleType
from typing import Any


def load() -> ModuleType:
    import scipy.special

    return scipy.special


def _late(name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(load(), name)(*arguments)


expit, logit, xlogy, xlog1py = map(_late, ("expit", "logit", "xlogy", "xlog1py"))
gammaln = _late("gammaln")
ndtr, ndtri, stdtr, stdtrit = map(_late, ("ndtr", "ndtri", "stdtr", "stdtrit"))
chdtrc, fdtrc, fdtri = map(_late, ("chdtrc", "fdtrc", "fdtri"))
betainc, betaincinv, betainccinv = map(_late, ("betainc", "betaincinv", "betainccinv"))
