"""The parts of a scene that span its width."""

import math

from labelpond.annotation.synthetic.canvas import HEIGHT, WIDTH, Canvas, Colour, mix

WHITE = (255, 255, 255)


def sky(canvas: Canvas) -> None:
    light, uniform = canvas.light, canvas.random.uniform
    canvas.fade(0, HEIGHT, light.horizon, light.horizon)
    canvas.fade(0, canvas.horizon, canvas.varied(light.zenith, 10), light.horizon)
    for _ in range(light.stars):
        canvas.disc(uniform(0, WIDTH), uniform(0, canvas.horizon), uniform(0.2, 0.7), WHITE)


def mountains(canvas: Canvas) -> None:
    uniform, foot = canvas.random.uniform, canvas.horizon + 12
    rock = canvas.lit(canvas.varied((98, 106, 134), 8))
    for haze, slot in zip((0.45, 0.3, 0.15, 0), canvas.random.sample(range(4), 4), strict=True):
        x, rise = (slot + uniform(0.2, 0.8)) * WIDTH / 4, uniform(48, 82)
        top, reach = foot - rise, rise * uniform(0.95, 1.25)
        body = mix(rock, canvas.light.horizon, haze)
        canvas.polygon([(x - reach, foot), (x, top), (x + reach, foot)], body)
        cap = [(0, 0), (0.28, 0.28), (0.13, 0.23), (0.03, 0.33), (-0.1, 0.24), (-0.28, 0.28)]
        canvas.polygon([(x + a * reach, top + b * rise) for a, b in cap], canvas.lit(WHITE))
        canvas.polygon([(x, top), (x + reach, foot), (x + reach / 5, foot)], (20, 24, 60, 50))


def sea(canvas: Canvas) -> None:
    uniform, water = canvas.random.uniform, canvas.lit(canvas.varied((12, 104, 170)))
    canvas.fade(canvas.horizon, HEIGHT, mix(water, canvas.light.horizon, 0.35), water)
    for _ in range(45):
        depth = uniform(0.05, 1)
        y = canvas.horizon + depth * (HEIGHT - canvas.horizon)
        canvas.ellipse(uniform(0, WIDTH), y, 4 + 12 * depth, 0.5, (*canvas.light.horizon, 110))


def grass(canvas: Canvas) -> None:
    _hills(canvas, (150, 200, 96), (52, 138, 66))


def desert(canvas: Canvas) -> None:
    _hills(canvas, (246, 208, 138), (210, 134, 66))


def snow(canvas: Canvas) -> None:
    _hills(canvas, (204, 218, 238), (248, 250, 253), spread=2)


def _hills(canvas: Canvas, far: Colour, near: Colour, spread: int = 12) -> None:
    uniform = canvas.random.uniform
    far, near = canvas.varied(far, spread), canvas.varied(near, spread)
    for layer in range(4):
        level = canvas.horizon + layer * (HEIGHT - canvas.horizon) / 4
        swell, length, phase = uniform(3, 8), uniform(28, 60), uniform(0, math.tau)
        crest = [(x, level + swell * math.sin(x / length + phase)) for x in range(0, WIDTH + 1, 8)]
        colour = canvas.lit(mix(far, near, layer / 3))
        canvas.polygon([*crest, (WIDTH, HEIGHT), (0, HEIGHT)], colour)
