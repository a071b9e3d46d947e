"""One module a family of metrics. Each takes a Scope and returns the fields of an answer."""
