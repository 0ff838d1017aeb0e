"""Input past these is refused at once. Each is well above what a shot needs."""

from .errors import SurefootError

LONGEST_ROUTE = 2400  # Leg lengths: 2 km for an adult, or half an hour's walk.
FURTHEST_STOP = 1200  # Leg lengths in a straight line from one stop to the next: 1 km.
MOST_TRIANGLES = 30_000_000  # About 4 GB as they are read.
MOST_BONES = 5_000  # A film rig with a face has 2,000.
MOST_SAMPLES = 200_000  # Nearly an hour at the working rate.
MOST_MEMBERS = 2_000  # Of a crowd.
MOST_CROWD_SECONDS = 100_000  # Of all its members together: about 30 GB of keys.


def check_crowd(members: int, seconds: float) -> None:
    """`seconds` is the scene's length, for which each member is keyed."""
    if members > MOST_MEMBERS:
        raise SurefootError(
            f"The crowd has {members:,} characters, and the limit is {MOST_MEMBERS:,}. "
            "Bake it in parts."
        )
    if members * seconds > MOST_CROWD_SECONDS:
        raise SurefootError(
            f"{members:,} characters for the scene's {seconds:,.0f} s are more than the limit of "
            f"{MOST_CROWD_SECONDS:,} s in all. Shorten the frame range, or bake fewer."
        )


def check_route(name: str, metres: float, size: float) -> None:
    """`size` is the length of the character's leg."""
    _check(f'"{name}" is', metres, "long", LONGEST_ROUTE * size, "Split the path")


def check_distance(name: str, metres: float, size: float) -> None:
    _check(f'"{name}" is', metres, "away", FURTHEST_STOP * size, "Draw a path to near it")


def check_triangles(count: int) -> None:
    if count > MOST_TRIANGLES:
        raise SurefootError(
            f"The ground has {count:,} triangles, and the limit is {MOST_TRIANGLES:,}. "
            "Pick a ground collection, or hide what is far from the route."
        )


def check_bones(name: str, count: int) -> None:
    if count > MOST_BONES:
        raise SurefootError(
            f'"{name}" has {count:,} bones, and the limit is {MOST_BONES:,}. '
            "Move its hair, cloth or face bones to an armature of their own."
        )


def check_samples(subject: str, count: int, way_out: str) -> None:
    if count > MOST_SAMPLES:
        raise SurefootError(
            f"{subject} would take {count:,} samples, and the limit is {MOST_SAMPLES:,}. {way_out}."
        )


def _check(subject: str, metres: float, measure: str, limit: float, way_out: str) -> None:
    if not metres <= limit:
        raise SurefootError(
            f"{subject} {metres:,.0f} m {measure}, and the limit for this character is "
            f"{limit:,.0f} m. {way_out}, or check the scene's scale."
        )
