"""Tools whose parameters are a JSON schema, and not a signature. Loaded on first use."""
