"""State that rides on types, across modules and through the cache."""
