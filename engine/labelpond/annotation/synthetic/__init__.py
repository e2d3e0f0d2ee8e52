"""Drawn landscapes whose labels are known, for the demo and for tests."""

from labelpond.annotation.synthetic.scenes import write_scenes

__all__ = ["write_scenes"]
