# The skill only lets the composer offer $talk. The model need not know of it.
policy:
  allow_implicit_invocation: false
