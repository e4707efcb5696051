"""Azure OpenAI, where the model's name is that of a deployment."""

from langchain_openai import AzureChatOpenAI

from backlog_squad.llm.access import Access
from backlog_squad.llm.apis.openai import connection, json_options
from backlog_squad.llm.names import ModelName

__all__ = ["client", "json_options"]

_FIRST_WITH_RESPONSES = "2025-03-01"
_RESPONSES_VERSION = "2025-04-01-preview"


def client(name: ModelName, access: Access) -> AzureChatOpenAI:
    version = access.get("AZURE_OPENAI_API_VERSION")
    if access.uses_responses(name) and not (version[:4].isdigit() and version >= _FIRST_WITH_RESPONSES):
        version = _RESPONSES_VERSION
    return AzureChatOpenAI(
        model=name.name,  # On /responses this names the deployment.
        azure_deployment=name.name,
        azure_endpoint=access.url(name),
        api_version=version,
        **connection(name, access),
    )
