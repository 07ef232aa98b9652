"""`breach beats`: the names that `--at` and lessons use."""


def beats() -> None:
    """List the beats. Add a slot to a name, as in write-3, to show that slot."""
    from breach.scene.beats import BEATS

    width = max(map(len, BEATS.makers))
    for name, maker in BEATS.makers.items():
        print(f"{name:{width}}  {maker.__doc__}")
