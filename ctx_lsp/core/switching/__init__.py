"""Notices a change of task or mode. Acting on it is up to the service.

The collector turns activity into signals, the decider weighs them, and the migrator holds a
candidate back until it is confirmed.
"""

from ctx_lsp.core.switching.collector import Circumstances, Claim, Claims
from ctx_lsp.core.switching.decider import Suggestion
from ctx_lsp.core.switching.migrator import ModeDetector, TaskDetector

__all__ = ["Circumstances", "Claim", "Claims", "ModeDetector", "Suggestion", "TaskDetector"]
