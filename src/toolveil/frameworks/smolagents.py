from toolveil.frameworks.model import (
    AT_DEFINITION,
    EVERY_ANNOTATION,
    VARIADICS,
    Entry,
    Framework,
    Limit,
    Reserved,
)

SMOLAGENTS = Framework(
    "smolagents",
    distribution="smolagents",
    entries=(Entry("smolagents.tool", "smolagents.tools.tool"),),
    function_keywords=("tool_function",),
    reserved=(Reserved("sanitize_inputs_outputs", "never passes it the model's value"),),
    limits=(
        Limit("method", AT_DEFINITION),
        Limit("late self", AT_DEFINITION),
        Limit("positional-only", AT_DEFINITION),
        *VARIADICS,
    ),
    evaluates=(EVERY_ANNOTATION,),
)

# The class lists the same parameters in `inputs`, and their annotations are never read.
SMOLAGENTS_CLASSES = SMOLAGENTS._replace(
    entries=(Entry("smolagents.Tool", "smolagents.tools.Tool", methods=("forward",)),),
    hiding="make it an attribute of the tool",
    limits=(),
    evaluates=(),
)
