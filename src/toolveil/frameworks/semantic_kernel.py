from toolveil.frameworks.model import Entry, Framework
from toolveil.frameworks.traits import (
    CALLS_FAIL,
    EVERY_ANNOTATION,
    POSITIONAL_ONLY,
    VARIADICS,
    Limit,
    Reserved,
    Shows,
)

_TAKEN = {
    "kernel": "semantic_kernel.kernel.Kernel",
    "service": "semantic_kernel.services.ai_service_client_base.AIServiceClientBase",
    "execution_settings": (
        "semantic_kernel.connectors.ai.prompt_execution_settings.PromptExecutionSettings"
    ),
    "arguments": "semantic_kernel.functions.kernel_arguments.KernelArguments",
}

SEMANTIC_KERNEL = Framework(
    "Semantic Kernel",
    distribution="semantic-kernel",
    entries=(
        Entry(
            "semantic_kernel.functions.kernel_function",
            "semantic_kernel.functions.kernel_function_decorator.kernel_function",
            positional=("func", "name"),
            returns_function=True,
        ),
    ),
    reserved=tuple(
        Reserved(
            name,
            "shows it to the model and then overwrites the model's value",
            (cls,),
            is_shown=True,
            hiding='Annotated[..., {"include_in_function_choices": False}]',
        )
        for name, cls in _TAKEN.items()
    ),
    limits=(Limit("late self", CALLS_FAIL), POSITIONAL_ONLY, *VARIADICS),
    evaluates=(EVERY_ANNOTATION,),
    hiding_key="include_in_function_choices",
    shows=(Shows(skips=False, models="by name"),),
)
