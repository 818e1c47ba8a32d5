- id: toolveil
  name: toolveil check
  description: Checks the LLM tools in a project, without running it.
  entry: toolveil check --changed
  language: python
  types: [text] # the configuration and the snapshot count too
  require_serial: true # each run reads the whole project
