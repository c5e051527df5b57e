"""How well unsupervised classes agree with labelled ones."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Agreement:
    """Classes are matched to labels one to one. A class left without a label is always wrong."""

    counts: np.ndarray  # (labels, classes): labelled pixels
    matches: dict[int, int]  # from a label's row to its class's column

    @classmethod
    def of(cls, counts: np.ndarray) -> Agreement:
        """The matching under which most pixels are right."""
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(counts, maximize=True)
        pairs = zip(rows.tolist(), columns.tolist())
        return cls(counts, {row: column for row, column in pairs if counts[row].any()})

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def accuracy(self) -> float:
        return sum(int(self.counts[pair]) for pair in self.matches.items()) / self.total

    @property
    def kappa(self) -> float:
        """Cohen's kappa. NaN where chance alone would put every pixel right."""
        labels, classes = self.counts.sum(axis=1) / self.total, self.counts.sum(axis=0) / self.total
        chance = float(sum(labels[row] * classes[column] for row, column in self.matches.items()))
        return (self.accuracy - chance) / (1 - chance) if chance < 1 else float("nan")

    @property
    def purity(self) -> float:
        """The accuracy if each class took its commonest label, so that classes may share one."""
        return float(self.counts.max(axis=0).sum() / self.total)


def cross_counts(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How often each pair of indices occurs."""
    cells = np.ravel_multi_index((rows, columns), shape)
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
