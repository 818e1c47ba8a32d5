"""A project as files: which there are, what each one binds, and where its imports lead."""
