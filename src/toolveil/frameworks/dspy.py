from toolveil.frameworks.model import Entry, Framework
from toolveil.frameworks.traits import Shows

DSPY = Framework(
    "DSPy",
    distribution="dspy",
    entries=(
        Entry(
            "dspy.Tool",
            "dspy.adapters.types.tool.Tool",
            positional=("func", "name", "desc", "args"),
        ),
        Entry(
            "dspy.ReAct",
            "dspy.predict.react.ReAct",
            takes_list=True,
            positional=("signature", "tools"),
        ),
    ),
    function_keywords=("func", "tools"),
    schema_options=("args", "arg_types"),
    shows=(Shows(skips=False, only_functions=True),),
)
