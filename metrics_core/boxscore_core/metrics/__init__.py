"""One module a family of metrics. Each function takes a Scope and returns the fields of an answer."""
