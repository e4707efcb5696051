"""Every provider's stand-in, by a name that suits a test id.

    @pytest.mark.parametrize("provider", STAND_INS)
    def test_...(provider):
        with STAND_INS[provider](answer) as stand_in:
            run(env=environment | stand_in.env())
        assert len(stand_in.requests) == ...

`env()` always has LLM_MODEL, and for a program the only PATH that may be used.
"""

from tests.support.gemini import GeminiStandIn
from tests.support.providers_anthropic import AnthropicStandIn
from tests.support.providers_ollama import OllamaStandIn
from tests.support.providers_openai import (
    AzureOpenAIStandIn,
    CompatibleStandIn,
    DeepSeekStandIn,
    OpenAIStandIn,
)
from tests.support.providers_programs import (
    ClaudeStandIn,
    CodexStandIn,
    GeminiProgramStandIn,
    OllamaProgramStandIn,
)


def serving(stand_in, model):
    class Serving(stand_in):
        MODEL = model

        def env(self):
            return super().env() | {"LLM_MODEL": model}

    return Serving


APIS = {
    "gemini": serving(GeminiStandIn, f"gemini:{GeminiStandIn.MODEL}"),
    "openai": OpenAIStandIn,
    "compatible": CompatibleStandIn,
    "azure_openai": AzureOpenAIStandIn,
    "anthropic": AnthropicStandIn,
    "deepseek": DeepSeekStandIn,
    "ollama": OllamaStandIn,
}
JSON_APIS = {
    f"json-{name}": serving(stand_in, f"json:{stand_in.MODEL}")
    for name, stand_in in APIS.items()
    if name != "compatible"
}
PROGRAMS = {
    "cli-claude": ClaudeStandIn,
    "cli-gemini": GeminiProgramStandIn,
    "cli-codex": CodexStandIn,
    "cli-ollama": OllamaProgramStandIn,
}
STAND_INS = APIS | JSON_APIS | PROGRAMS
