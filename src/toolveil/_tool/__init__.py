"""The tool itself: how it is made, called, collected and stored."""

# Stored pickles name this class here.
from toolveil._tool.tool import Tool as Tool
