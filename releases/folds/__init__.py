"""Stratified folds and train/dev/test splits that keep groups whole."""

from releases.folds.assigning import assign_folds, assign_splits
from releases.folds.joining import join_groups

__all__ = ["assign_folds", "assign_splits", "join_groups"]
