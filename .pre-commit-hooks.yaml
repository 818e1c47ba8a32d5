- id: toolveil
  name: toolveil check
  description: Checks the LLM tools in a project, without running it.
  entry: toolveil check
  language: python
  additional_dependencies: ["mypy>=1.20"]
  types: [python]
  require_serial: true # the runs would share one cache
