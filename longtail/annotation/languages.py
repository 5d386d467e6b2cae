"""Languages as users name them and as a round labels them."""

from functools import cache

from longtail.errors import UsageError
from longtail.filters.language.codes import NO_LANGUAGE, UNKNOWN
from longtail.filters.language.labels import resolve_languages


def is_language(label: str) -> bool:
    return not label.startswith((UNKNOWN, NO_LANGUAGE))


@cache
def labels_named(name: str) -> tuple[str, ...]:
    """Empty for a name that the shipped model lacks, which a dataset or a table may still hold."""
    try:
        return resolve_languages([name])
    except UsageError:
        return ()


def label_in(project: str, name: str) -> str:
    """In the project `hsb_Latn`, `de` is `deu_Latn`. A project named in another scheme, as `hsb` is, keeps to that.

    A name with a script or a region, such as `de-CH`, is the user's own label.
    """
    if "_" not in project or "_" in name or "-" in name:
        return name
    labels = labels_named(name)
    return project if project in labels else labels[0] if len(labels) == 1 else name
