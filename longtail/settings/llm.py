"""Settings of the LLM server that labels, translates or classifies."""

from pydantic import Field

from longtail.settings.base import Settings

KEY_VARIABLE = "LONGTAIL_LLM_KEY"


class LlmSettings(Settings):
    """The key is no setting, so that it reaches no file, shell history or manifest."""

    llm_url: str | None = Field(
        default=None,
        exclude=True,
        description="The base URL of an OpenAI-compatible server, such as http://localhost:8000/v1."
        f" Put its key, if it has one, in the environment variable {KEY_VARIABLE}.",
    )
    llm_model: str | None = Field(default=None, description="The model's name on that server.")
    llm_concurrency: int = Field(default=4, ge=1, le=1024, exclude=True, description="Requests to the LLM at a time.")
