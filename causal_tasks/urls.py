"""URLs as they may be shown and stored."""

import re


def without_secrets(url: str) -> str:
    """The URL without its user, password and query.

    >>> without_secrets("zip::https://ann:se/cret@example.org/plant.zip?token=1")
    'zip::https://example.org/plant.zip'
    """
    # A password may hold any character, and a query may hold an @.
    url = re.sub(r"://(?:[^/:@?]*:(?!\d+/)[^@]*@)?(?:[^/?]*@)?", "://", url)
    return re.split("[?#]", url)[0]
