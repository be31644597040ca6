"""SciPy's special functions, loaded at the first call: loading them takes longer than opening the window."""

from collections.abc import Callable
from typing import Any


def _late(name: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(*arguments)

    return call


expit, logit, xlogy, xlog1py = map(_late, ("expit", "logit", "xlogy", "xlog1py"))
ndtr, ndtri, stdtr, stdtrit = map(_late, ("ndtr", "ndtri", "stdtr", "stdtrit"))
chdtrc, fdtrc, fdtri = map(_late, ("chdtrc", "fdtrc", "fdtri"))
betainc, betaincinv, betainccinv = map(_late, ("betainc", "betaincinv", "betainccinv"))
