"""How a metric is named and read, wherever it is shown."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Metric:
    title: str
    help: str
    higher_is_better: bool | None  # None for a plain quantity, such as a volume
    digits: int = 3
    is_share: bool = False  # True if it cannot exceed 1

    def of(self, region: str) -> "Metric":
        """Return the same metric with the region, if there is one, in its title."""
        return replace(self, title=f"{self.title} of {region}") if region else self

    def format(self, value: float | None) -> str:
        return "n/a" if value is None else f"{value:,.{self.digits}f}"
