"""Audits anyone's dataset for leaks, conflicts, personal data and rare classes. It needs no project."""

from releases.audit.dataset import read_dataset
from releases.audit.findings import find_faults
from releases.audit.repair import check_folder, write_repaired
from releases.audit.report import Report, check_page
from releases.audit.texts import examine_texts

__all__ = ["Report", "check_folder", "check_page", "examine_texts", "find_faults", "read_dataset", "write_repaired"]
