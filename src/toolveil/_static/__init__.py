"""What the plugin and the command share. Neither mypy nor the checked code is imported."""
