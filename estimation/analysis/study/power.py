"""Power against sample size, and the number of rows that a chosen power needs."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.study.run import MOST_CELLS, Measured, Study, replicate, true_values
from estimation.analysis.study.world import World
from estimation.errors import InputError
from estimation.progress import current_monitor, report
from estimation.special import ndtr, ndtri
from estimation.values import Floats

_MOST_SIMULATED_ROWS = 5_000  # with more, the normal approximation is as good as the simulation
_ENOUGH_OF_THE_RARER_OUTCOME = 500
_MULTIPLES = (0.3, 0.55, 0.8, 1.0, 1.25, 1.7)


@dataclass(frozen=True)
class PowerCurve:
    name: str
    target: float
    sizes: Floats
    powers: Floats
    errors: Floats  # Monte Carlo; empty where nothing was simulated
    smooth_sizes: Floats
    approximation: Floats  # the normal theory's power at the smooth sizes
    needed: Measured | None  # None until all sizes are done; NaN if none of them reaches the target


def power_curve(world: World, study: Study, confidence: float) -> PowerCurve:
    pool, critical = world.pool, float(ndtri((1 + confidence) / 2))
    name = study.coefficient(pool)
    row = pool.to_raw[[pool.place(name)]]
    effect = abs(float(true_values(world, row)[0]))
    if not effect:
        raise InputError("This coefficient is truly zero, so no number of rows can detect it. Choose another.")
    information = pool.likelihood.evaluate(world.beta[None], curvature=True).curvatures
    assert information is not None
    z_per_root_row = effect / np.sqrt(row[0] @ np.linalg.lstsq(information[0], row[0])[0] * pool.sample.observations)
    guess = float(((critical + ndtri(study.power)) / z_per_root_row) ** 2)
    powers: dict[int, float] = {}
    count = min(study.replications, 5000)

    def curve(needed: Measured | None) -> PowerCurve:
        sizes, found = np.array(list(powers), float), np.array(list(powers.values()))
        smooth = np.linspace(0, max(2 * guess, sizes.max(initial=0)), 100)
        z = z_per_root_row * np.sqrt(smooth)
        errors, approximation = np.sqrt(found * (1 - found) / count), ndtr(z - critical) + ndtr(-z - critical)
        return PowerCurve(name, study.power, sizes, found, errors, smooth, approximation, needed)

    def simulate(size: int) -> None:
        current_monitor().preview(lambda: curve(None))
        report(f"Simulating {size:,} rows", len(powers) / (len(_MULTIPLES) + 1))
        batches = replicate(world, row, (pool.sample.model.method,), size, count, study.seed, confidence)
        ends = np.concatenate([each.figures[:, 0, 2:] for batch in batches for each in batch.values()])
        powers[size] = float(np.mean((ends[:, 0] > 0) | (ends[:, 1] < 0)))  # a failed fit detects nothing

    needed, most = Measured(guess, np.nan), min(MOST_CELLS // len(world.beta), 200_000)
    is_large = (
        guess > _MOST_SIMULATED_ROWS
        and guess * min(world.event_rate, 1 - world.event_rate) > _ENOUGH_OF_THE_RARER_OUTCOME
    )
    if not is_large and 2 * guess < most:
        for size in sorted({max(round(guess * multiple), len(world.beta) + 2) for multiple in _MULTIPLES}):
            simulate(size)
        while powers[max(powers)] < study.power and len(powers) < 14 and 1.4 * max(powers) < most:
            simulate(round(1.4 * max(powers)))
        needed = _crossing(powers, study.power, count)
    return curve(needed)


def _crossing(powers: dict[int, float], target: float, count: int) -> Measured:
    """The probit of the power is nearly straight in the root of the size, so a line through two sizes finds it."""
    sizes = sorted(powers)
    above = next((place for place, size in enumerate(sizes) if powers[size] >= target), None)
    if above is None:
        return Measured(np.nan, np.nan)
    if above == 0:
        return Measured(sizes[0], np.nan)
    roots = np.sqrt(sizes[above - 1 : above + 1])
    shares = np.clip([powers[size] for size in sizes[above - 1 : above + 1]], 0.5 / count, 1 - 0.5 / count)
    probits = ndtri(shares)
    along = (ndtri(target) - probits[0]) / (probits[1] - probits[0])
    root = roots[0] + along * (roots[1] - roots[0])
    probit_errors = np.sqrt(shares * (1 - shares) / count * 2 * np.pi) * np.exp(probits**2 / 2)
    error = np.hypot(*(probit_errors * [1 - along, along])) * (roots[1] - roots[0]) / (probits[1] - probits[0])
    return Measured(float(root**2), float(2 * root * error))
