"""The spread of a packet's delay about its mean."""

import numpy as np
from numpy.typing import NDArray

BITS = 10  # a delay is one of 1,024 equally likely quantiles


def delay_quantiles(distribution: str, jitter: float) -> NDArray[np.float32]:
    """Rising delays with mean 1 and a standard deviation of about `jitter`."""
    from scipy import special  # slow to import, and most studies never come here

    share = (np.arange(2**BITS) + 0.5) / 2**BITS
    if jitter == 0:
        values = np.ones_like(share)
    elif distribution == "uniform":
        values = 1 + jitter * np.sqrt(12) * (share - 0.5)
    elif distribution == "lognormal":
        values = np.exp(np.sqrt(np.log1p(jitter**2)) * special.ndtri(share))
    else:
        values = special.gammaincinv(max(jitter, 1e-4) ** -2, share)
    return (values / values.mean()).astype(np.float32)
