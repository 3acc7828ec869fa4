"""The adapters between `Provider` and the models' own interfaces."""

from django.utils.module_loading import import_string

from chatmemory.conf import configured, options
from chatmemory.providers.base import Provider

# Paths, not classes: each SDK takes over half a second to import.
PROVIDERS = {
    "embedded": "chatmemory.providers.embedded.EmbeddedProvider",
    "openai": "chatmemory.providers.openai.OpenAIProvider",
    "gemini": "chatmemory.providers.gemini.GeminiProvider",
}


@configured
def get_provider() -> Provider:
    """The provider that settings name: one of PROVIDERS, or the dotted path of a class that takes `Options`."""
    name = options().provider
    provider: Provider = import_string(PROVIDERS.get(name, name))(options())
    return provider
