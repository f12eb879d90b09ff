"""UAVs must keep apart (Eq. 36), and out of the air that another blows down."""

import numpy as np

from swarmlag.settings import Criteria, Study


class Collision:
    name, measure, label = "collision", "d_min", "collision"
    quantity, worst = "Closest pair", np.fmin

    def limit(self, criteria: Criteria) -> float | None:
        return criteria.d_coll

    def event(self, study: Study, a: str, b: str) -> str:
        return f"{a} and {b} come closer than {study.criteria.d_coll:g} m"


class Downwash:
    name, measure, label = "downwash", "downwash", "in downwash"
    quantity, worst = "Depth in downwash", np.fmax

    def limit(self, criteria: Criteria) -> float | None:
        return 0.0

    def event(self, study: Study, a: str, b: str) -> str:
        return f"{b} flies in the downwash of {a}"
