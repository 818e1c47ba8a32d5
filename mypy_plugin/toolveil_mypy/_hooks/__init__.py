"""What mypy calls: a tool is made, a value is supplied."""
