- id: toolveil
  name: toolveil check
  description: Checks the LLM tools in a project, without running it.
  entry: toolveil check
  language: python
  types_or: [python, jupyter]
  require_serial: true # each run reads the whole project
