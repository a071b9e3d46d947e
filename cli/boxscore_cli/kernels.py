"""The one wait that needs explaining."""

from .terminal import note, progress


def compile_if_needed() -> None:
    """Compile all kernels at once, so that no later command has to."""
    import boxscore_core

    if not boxscore_core.is_cached():
        note("compiling kernels; only this first run takes some seconds longer")
        with progress("Compiling"):
            boxscore_core.warm_up()
