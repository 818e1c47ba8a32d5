"""`toolveil proxy`. Only `pipes`, `server` and `lister` do any I/O."""
