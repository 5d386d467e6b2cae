from pydantic import Field

from longtail.settings.base import File, Settings


class SourceSettings(Settings):
    """Which files are read. They may differ from one batch to the next."""

    limit: int | None = Field(default=None, ge=1, description="Read only the first N files, in order of name.")
    mirror: File = Field(
        default="https://data.commoncrawl.org", exclude=True, description="Where crawl ids and listings are found."
    )
