"""A surface to draw a scene on. Coordinates are pixels of the finished picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

WIDTH, HEIGHT = 256, 192
OVERSAMPLING = 2  # Pillow does not smooth edges; shrinking the picture does

Colour = tuple[int, ...]


@dataclass(frozen=True)
class Light:
    zenith: Colour
    horizon: Colour
    shade: Colour  # what the colours of things are drawn towards
    dimness: float  # and how far
    stars: int = 0


LIGHTS = {
    "sky": Light((52, 132, 222), (190, 226, 248), (255, 255, 255), 0),
    "sunset": Light((104, 62, 140), (255, 170, 84), (122, 44, 72), 0.4),
    "night": Light((10, 16, 50), (48, 68, 130), (14, 22, 64), 0.62, stars=60),
}


def mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + share * (b - a)) for a, b in zip(first, second, strict=True))


class Canvas:
    def __init__(self, light: Light, random: Random) -> None:
        self.light, self.random = light, random
        self.horizon = random.uniform(0.52, 0.7) * HEIGHT
        self._image = Image.new("RGB", (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING))
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def varied(self, colour: Colour, spread: int = 14) -> Colour:
        return tuple(min(255, max(0, c + self.random.randint(-spread, spread))) for c in colour)

    def lit(self, colour: Colour) -> Colour:
        return mix(colour, self.light.shade, self.light.dimness)

    def fade(self, top: float, bottom: float, upper: Colour, lower: Colour) -> None:
        start, stop = int(top) * OVERSAMPLING, int(bottom) * OVERSAMPLING
        for y in range(start, stop, OVERSAMPLING):
            colour = mix(upper, lower, (y - start) / (stop - start))
            self._image.paste(colour, (0, y, self._image.width, y + OVERSAMPLING))

    def polygon(self, points: Iterable[tuple[float, float]], colour: Colour) -> None:
        self._pen.polygon([(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in points], colour)

    def ellipse(self, x: float, y: float, across: float, down: float, colour: Colour) -> None:
        box = (x - across, y - down, x + across, y + down)
        self._pen.ellipse([edge * OVERSAMPLING for edge in box], colour)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self.ellipse(x, y, radius, radius, colour)

    def finished(self) -> Image.Image:
        return self._image.reduce(OVERSAMPLING)
