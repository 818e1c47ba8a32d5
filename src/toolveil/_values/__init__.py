"""Where hidden values come from."""
