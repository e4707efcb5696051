"""Azure OpenAI, where the model's name is that of a deployment."""

from langchain_openai import AzureChatOpenAI

from backlog_squad.llm.access import Access
from backlog_squad.llm.apis.openai import connection, json_options
from backlog_squad.llm.names import ModelName

__all__ = ["client", "json_options"]


def client(name: ModelName, access: Access) -> AzureChatOpenAI:
    return AzureChatOpenAI(
        model=name.name,
        azure_deployment=name.name,
        azure_endpoint=access.url(name),
        api_version=access.get("AZURE_OPENAI_API_VERSION"),
        use_responses_api=False,
        **connection(name, access),
    )
