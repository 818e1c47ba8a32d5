from toolveil.frameworks.model import Entry, Framework
from toolveil.frameworks.traits import (
    AT_DEFINITION,
    EVERY_ANNOTATION,
    VARIADICS,
    Limit,
    Reserved,
    Shows,
)

SMOLAGENTS = Framework(
    "smolagents",
    distribution="smolagents",
    entries=(Entry("smolagents.tool", "smolagents.tools.tool"),),
    function_keywords=("tool_function",),
    reserved=(
        Reserved("sanitize_inputs_outputs", "never passes it the model's value", is_shown=True),
    ),
    limits=(
        Limit("method", AT_DEFINITION),
        Limit("late self", AT_DEFINITION),
        Limit("unannotated", AT_DEFINITION),
        Limit("positional-only", AT_DEFINITION),
        *VARIADICS,
    ),
    evaluates=(EVERY_ANNOTATION,),
    shows=(Shows(skips=False, models="not at all"),),
)

# The class lists its parameters in `inputs`, and their annotations are never read.
SMOLAGENTS_CLASSES = SMOLAGENTS._replace(
    entries=(Entry("smolagents.Tool", "smolagents.tools.Tool", methods=("forward",)),),
    hiding="make it an attribute of the tool",
    limits=(),
    schema_options=("inputs",),
    evaluates=(),
)
