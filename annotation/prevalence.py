"""How common a class is, from the comments that were drawn at random."""

from dataclasses import dataclass
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Prevalence:
    share: float
    low: float
    high: float


def estimate_prevalence(found: float, drawn: int) -> Prevalence | None:
    """Wilson's 95% interval, which stays sound when few or none were found. None if nothing was drawn."""
    if not 0 <= found <= drawn:
        raise ValueError("found must lie between 0 and drawn")
    if not drawn:
        return None
    # Written out because pages show it, and the web process does not load scipy.
    centre = (found + _Z**2 / 2) / (drawn + _Z**2)
    margin = _Z * (found * (drawn - found) / drawn + _Z**2 / 4) ** 0.5 / (drawn + _Z**2)
    return Prevalence(found / drawn, centre - margin if found else 0.0, centre + margin if found < drawn else 1.0)
