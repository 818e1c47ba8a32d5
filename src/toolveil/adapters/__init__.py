"""Tools to and from the frameworks' own objects. Each module needs its framework."""
