class Refused(Exception):
    """Bad input or a request that cannot be met. The message is one plain sentence for the user.

    It never quotes a comment, because messages reach job rows and terminals.
    """

    status = 400


class Conflict(Refused):
    """The request was sound, but things changed before it arrived."""

    status = 409


class TooMany(Refused):
    """It may work after a wait."""

    status = 429
