"""The things in a scene."""

from labelpond.annotation.synthetic.canvas import HEIGHT, WIDTH, Canvas, Colour, mix

PETALS = ((240, 70, 84), (255, 214, 64), (244, 130, 200), (255, 250, 240))
SAILS = ((232, 72, 60), (255, 196, 60), (250, 250, 245))


def sun(canvas: Canvas) -> None:
    _orb(canvas, canvas.random.uniform(14, 21), (255, 228, 110))


def moon(canvas: Canvas) -> None:
    _orb(canvas, canvas.random.uniform(11, 16), (238, 240, 226))


def clouds(canvas: Canvas) -> None:
    uniform = canvas.random.uniform
    colour = mix((255, 255, 255), canvas.light.horizon, 1.4 * canvas.light.dimness)
    for slot in canvas.random.sample(range(4), canvas.random.randint(2, 4)):
        x, y, size = (slot + uniform(0.2, 0.8)) * WIDTH / 4, uniform(22, 62), uniform(8, 13)
        canvas.ellipse(x, y, 2.7 * size, 0.6 * size, colour)
        canvas.disc(x - 0.7 * size, y - 0.6 * size, size, colour)
        canvas.disc(x + 0.8 * size, y - 0.4 * size, 0.75 * size, colour)


def trees(canvas: Canvas) -> None:
    uniform = canvas.random.uniform
    for y in sorted(uniform(canvas.horizon + 14, HEIGHT - 6) for _ in range(int(uniform(4, 8)))):
        x, size = uniform(10, WIDTH - 10), 10 + (y - canvas.horizon) / 6
        trunk = [(x - 1.5, y), (x + 1.5, y), (x + 1.5, y - size), (x - 1.5, y - size)]
        canvas.polygon(trunk, canvas.lit((92, 62, 44)))
        needles = canvas.varied((20, 84, 58), 8)
        for tier in range(3):
            base, reach = y - size * (0.35 + 0.6 * tier), size * (0.85 - 0.18 * tier)
            colour = canvas.lit(mix(needles, (70, 150, 90), 0.15 * tier))
            canvas.polygon([(x - reach, base), (x + reach, base), (x, base - 1.15 * size)], colour)


def flowers(canvas: Canvas) -> None:
    uniform, petals = canvas.random.uniform, canvas.random.sample(PETALS, 2)
    for _ in range(80):
        x, y = uniform(0, WIDTH), uniform(canvas.horizon + 16, HEIGHT)
        radius = 0.8 + (y - canvas.horizon) / 30
        canvas.disc(x, y, radius, canvas.lit(canvas.random.choice(petals)))
        canvas.disc(x, y, radius / 3, canvas.lit((130, 80, 30)))


def boat(canvas: Canvas) -> None:
    uniform = canvas.random.uniform
    x, y, size = uniform(45, WIDTH - 45), canvas.horizon + uniform(20, 42), uniform(22, 32)
    parts = (
        ([(-1, -0.2), (1, -0.2), (0.7, 0.15), (-0.75, 0.15)], (96, 52, 40)),
        ([(-0.05, -0.3), (-0.05, -2), (-0.9, -0.3)], (250, 250, 245)),
        ([(0.05, -0.3), (0.05, -1.7), (0.85, -0.3)], canvas.random.choice(SAILS)),
    )
    for outline, colour in parts:
        canvas.polygon([(x + a * size, y + b * size) for a, b in outline], canvas.lit(colour))


def _orb(canvas: Canvas, radius: float, colour: Colour) -> None:
    x, y = canvas.random.uniform(30, WIDTH - 30), canvas.random.uniform(0.22, 0.42) * canvas.horizon
    for glow in (2.2, 1.75, 1.35):
        canvas.disc(x, y, glow * radius, (*colour, 28))
    canvas.disc(x, y, radius, colour)
