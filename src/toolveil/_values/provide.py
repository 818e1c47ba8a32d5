"""`provide`: hidden values for every call inside a block."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from types import MethodType

from toolveil._values.binding import Binding, check_names
from toolveil._values.blocks import Block, Offers

# Where wrappers, and the frameworks' tool objects, keep the function that they were given.
_INNER = ("__wrapped__", "func", "coroutine", "fn", "function", "entrypoint", "_func", "real_fn")


def provide(*tools: object, **values: object) -> AbstractContextManager[None]:
    """Supplies hidden values to every call of `tools` made inside the `with` block.

    Each value goes to the listed tools that hide that name, and to their bound copies. Blocks
    nest, and the innermost wins. Takes tools, and what `as_function()` and the adapters return.

    The values end with the block: a task that outlives it gets `MissingValueError`.

    Example:
        with provide(orders, user_id="ann"):
            await agent.run("What is still open?")
    """
    bindings = [_binding_of(tool) for tool in tools]
    check_names("provide", values, bindings)
    return Block(_offers(bindings, values))


def _offers(bindings: Iterable[Binding], values: Mapping[str, object]) -> Offers:
    offers = []
    for binding in bindings:
        hidden = binding.definition.hidden
        offers.append((binding, {name: value for name, value in values.items() if name in hidden}))
    return offers


def _binding_of(tool: object) -> Binding:
    found, layers = None, [tool]
    # Frameworks copy a function's attributes; only the method below them knows its instance.
    for layer in layers:
        binding = getattr(layer, "_toolveil_binding", None)
        if isinstance(binding, Binding):
            if isinstance(layer, MethodType):
                return binding.on_instance(layer.__self__)
            found = found or binding
        inner = next(filter(callable, (getattr(layer, name, None) for name in _INNER)), None)
        if inner is not None and len(layers) < 100:
            layers.append(inner)
    if found is None:
        raise TypeError(
            "provide() takes toolveil's tools, and what as_function() and the adapters return, "
            f"not {type(tool).__name__}"
        )
    return found
