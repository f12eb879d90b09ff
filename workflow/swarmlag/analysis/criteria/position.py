"""Followers must keep near their slots: on average (Eq. 35), and every one of them."""

import numpy as np

from swarmlag.settings import Criteria, Study


class FormationError:
    name, measure, label = "formation", "e_form_max", "error too large"
    quantity, worst = "Formation error", np.fmax

    def limit(self, criteria: Criteria) -> float | None:
        return criteria.e_max

    def event(self, study: Study, a: str, b: str) -> str:
        limit = study.criteria.e_max
        return f"the formation error exceeds {limit:g} m, with {b} furthest from its slot"


class LostFollower:
    name, measure, label = "lost_follower", "e_worst_max", "follower lost"
    quantity, worst = "Worst follower's error", np.fmax

    def limit(self, criteria: Criteria) -> float | None:
        return criteria.e_worst

    def event(self, study: Study, a: str, b: str) -> str:
        return f"{b} strays more than {study.criteria.e_worst:g} m from its slot"
