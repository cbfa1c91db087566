"""A round ends with its last run, so the runs that are likely to take longest should be submitted first."""
from collections import deque
from typing import Sequence

import numpy as np

REMEMBERED = 500
FEWEST_TO_JUDGE_BY = 20


class Durations:
    def __init__(self) -> None:
        self._rows: deque[list[float]] = deque(maxlen=REMEMBERED)

    def add(self, point: Sequence[float], seconds: float) -> None:
        self._rows.append([*point, seconds])

    def longest_first(self, points: Sequence[Sequence[float]]) -> list[int]:
        """Their indices, by a plane through the ranks of the durations so far. Ranks make light of a stalled worker."""
        if len(self._rows) < FEWEST_TO_JUDGE_BY or len(points) < 2:
            return list(range(len(points)))
        rows = np.array(self._rows)
        known, ranks = rows[:, :-1], rows[:, -1].argsort().argsort()
        width = np.ptp(known, axis=0)
        scale = np.divide(1, width, out=np.zeros_like(width), where=width > 0)
        slopes = np.linalg.lstsq((known - known.mean(axis=0)) * scale, ranks - ranks.mean(), rcond=None)[0]
        return list(np.argsort(-np.array(points) @ (slopes * scale), kind="stable").tolist())
