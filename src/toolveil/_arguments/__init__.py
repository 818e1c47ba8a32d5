"""The model's text in, values or a refusal out."""
