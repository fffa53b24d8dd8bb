from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix="/"):
    """The name and pattern of every route."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield entry.name, prefix + str(entry.pattern)
