"""How a metric is named and read, wherever it is shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    title: str
    help: str
    higher_is_better: bool | None  # None for a plain quantity, such as a volume
    digits: int = 3

    def format(self, value: float | None) -> str:
        return "n/a" if value is None else f"{value:,.{self.digits}f}"
