"""Everything the SDK raises, under one base."""


class BoxscoreError(Exception):
    """The base of every Boxscore error."""
