class Refused(Exception):
    """Bad input or a request that cannot be met. The message is one plain sentence for the user.

    It never quotes a comment, because messages reach job rows and terminals.
    """


class Conflict(Refused):
    """The request was sound, but things changed before it arrived."""
