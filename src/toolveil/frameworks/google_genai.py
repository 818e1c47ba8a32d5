from toolveil.frameworks.model import Framework, entries_of, schema_entry
from toolveil.frameworks.traits import Shows

_TYPES = "google.genai.types"
_DECLARATION = f"{_TYPES}.FunctionDeclaration"

GOOGLE_GENAI = Framework(
    "Google Gen AI",
    distribution="google-genai",
    entries=(
        *entries_of(_TYPES, _TYPES, "GenerateContentConfig", "LiveConnectConfig", takes_list=True),
        *entries_of(_DECLARATION, _DECLARATION, "from_callable", "from_callable_with_api_option"),
        schema_entry(_DECLARATION, _DECLARATION, "parameters", "parameters_json_schema"),
    ),
    function_keywords=("callable", "tools"),
    shows=(Shows(False, False, skips=None, models="by name"),),
)
