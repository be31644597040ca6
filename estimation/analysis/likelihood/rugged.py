"""A profile surface on which the penalised likelihood has several peaks at one point."""

import math

import numpy as np

from estimation.analysis.likelihood.held import Peak, Search, held_maxima
from estimation.analysis.likelihood.interpolation import DEPTH
from estimation.values import Flags, Floats, Indices


def highest_peaks(peak: Peak, planned: Floats, free: Floats, wanted: Flags) -> Floats:
    """The drops at the wanted points of a square grid, where a higher peak found at one spreads to its neighbours."""
    side = math.isqrt(len(planned))
    betas, drops = planned.copy(), np.full(len(planned), np.inf)

    def climb(targets: Indices, starts: Floats, search: Search) -> Indices:
        def of_batch(batch: slice) -> Floats:
            found = held_maxima(peak, starts[batch], free[None], search)
            starts[batch] = found.betas
            return found.drops

        found = peak.in_batches("Mapping the likelihood", len(targets), of_batch)
        better = found < drops[targets] - 0.005
        betas[targets[better]], drops[targets[better]] = starts[better], found[better]
        return np.asarray(targets[better])

    changed = climb(np.flatnonzero(wanted), planned[wanted], "rough")
    for _ in range(side):
        sources, reached = changed[drops[changed] < DEPTH], []
        for shift in (1, -1, side, -side):
            targets = sources + shift
            within = (
                (targets >= 0)
                & (targets < len(planned))
                & ((abs(shift) == side) | (targets // side == sources // side))
            )
            targets = targets[within][wanted[targets[within]]]
            # Carrying on in the line of the last two points keeps to a narrow ridge.
            near, far = targets - shift, np.clip(targets - 2 * shift, 0, len(planned) - 1)
            starts = planned[targets] + betas[near] - planned[near]
            onward = starts + (betas[near] - planned[near]) - (betas[far] - planned[far])
            if len(targets):
                values = peak.objective.values(np.vstack([starts, onward])).reshape(2, -1)
                starts = np.where((values[1] > values[0])[:, None], onward, starts)
                # A start that lands on the peak already found there needs no climb.
                is_new = np.abs(starts - betas[targets]).max(axis=1) > 0.03 * np.abs(betas[targets]).max(axis=1)
                is_new |= peak.values[0] - values.max(axis=0) < drops[targets] - 0.005
                reached.append(climb(targets[is_new], starts[is_new], "local"))
        changed = np.unique(np.concatenate([np.arange(0), *reached]))
        if not len(changed):
            break
    return np.asarray(drops[wanted])
