"""What an expression holds: the one place that follows names, lists, calls and parameters.

`resolver.Resolver` is the way in. The other modules each answer one kind of question for it, and
reach each other through it. Nothing is run: an expression is read in a `Frame`, and gives every
value that it may hold there. `Unresolved` stands for any that could not be told.
"""
