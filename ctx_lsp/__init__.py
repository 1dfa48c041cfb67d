"""Remember where you were and what you were doing. Only the names in `__all__` are public."""

__version__ = "0.1.0"
