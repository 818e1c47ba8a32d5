from toolveil.frameworks.model import Framework, entries_of
from toolveil.frameworks.traits import LOST, Limit, Shows

OLLAMA = Framework(
    "Ollama",
    distribution="ollama",
    entries=(
        *entries_of("ollama.Client", "ollama._client.Client", "chat", takes_list=True),
        *entries_of("ollama.AsyncClient", "ollama._client.AsyncClient", "chat", takes_list=True),
        *entries_of("ollama", "ollama", "chat", takes_list=True),
    ),
    function_keywords=("tools",),
    limits=(Limit("underscore", LOST),),
    shows=(Shows(annotated_alias=True, models="not at all"),),
)
