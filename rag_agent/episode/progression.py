"""BALROG's measure of how far a game got, from 0 to 1.

The figures are those of balrog-ai/BALROG (MIT licence, copyright 2024 BALROG Team).
"""

# Each starts at level 1.
BY_DEPTH = (
    0.00000000, 0.01539227, 0.01753954, 0.02122138, 0.02648245, 0.03542869, 0.04846098, 0.06958121,
    0.09770935, 0.12558597, 0.16126778, 0.20612855, 0.25660399, 0.29247245, 0.30881240, 0.32490713,
    0.34007884, 0.35264556, 0.36548811, 0.37895668, 0.39293748, 0.40832256, 0.42583607, 0.44518141,
    0.46637632, 0.50676056, 0.55435720, 0.60156485, 0.64650494, 0.69131103, 0.71010943, 0.71764565,
    0.72321249, 0.72844059, 0.73277619, 0.73685289, 0.74214589, 0.74713217, 0.75373134, 0.76103984,
    0.76740810, 0.77253385, 0.77716263, 0.78125679, 0.78589861, 0.78902567, 0.79297189, 0.79674084,
    0.80184675, 0.80679644,
)  # fmt: skip
BY_XP_LEVEL = (
    0.00000000, 0.01847840, 0.02081164, 0.02416014, 0.02910899, 0.03688759, 0.05075837, 0.07453595,
    0.11704996, 0.17909954, 0.25480449, 0.33264942, 0.41442591, 0.49403949, 0.57788237, 0.62612220,
    0.65628176, 0.68102186, 0.70153285, 0.71744941, 0.72869778, 0.73710049, 0.74434466, 0.75134497,
    0.75855371, 0.76421519, 0.77033768, 0.77598103, 0.77833453, 0.78045619,
)  # fmt: skip


def progression(depth: int, xp_level: int) -> float:
    """Give the higher figure of the greatest depth and the greatest experience level reached."""
    return max(by_depth(depth), by_xp_level(xp_level))


def by_depth(depth: int) -> float:
    return _at(BY_DEPTH, depth)


def by_xp_level(xp_level: int) -> float:
    return _at(BY_XP_LEVEL, xp_level)


def _at(table: tuple[float, ...], level: int) -> float:
    return table[min(max(level, 1), len(table)) - 1]
