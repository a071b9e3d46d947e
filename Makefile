PYTHON ?= python3
BIN := .venv/bin
PROTOS := $(wildcard protos/boxscore/v1/*.proto)
STUBS ?= client

.PHONY: demo test test-long test-training lint bench stubs

demo: .venv/.has-demo
	$(BIN)/boxscore demo $(ARGS)

test: .venv/.has-test
	$(BIN)/python -c "import boxscore_core; boxscore_core.warm_up()"
	$(BIN)/pytest -n 3 --dist worksteal -m "not long" $(ARGS)

# Fuzzing, a soak and a run at the memory budget.
test-long: .venv/.has-test
	$(BIN)/pytest -n 2 --dist worksteal -m long tests/service tests/formats $(ARGS)

# With torchvision, Lightning, the loggers and a real detector: 6 GB of packages.
test-training: .venv-training/ready
	.venv-training/bin/python -m pytest tests/training $(ARGS)

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.has-bench .venv-training/ready
	$(BIN)/python -m benchmarks $(ARGS)

# An old generator, in an environment of its own: newer stubs refuse older runtimes.
stubs: .tools/protoc/ready
	.tools/protoc/bin/python -m grpc_tools.protoc -I protos \
		--python_out=$(STUBS) --pyi_out=$(STUBS) $(PROTOS)
	.tools/protoc/bin/python -m grpc_tools.protoc -I protos \
		--grpc_python_out=$(STUBS) protos/boxscore/v1/service.proto

.tools/protoc/ready:
	$(PYTHON) -m venv .tools/protoc
	.tools/protoc/bin/pip install --quiet grpcio-tools==1.62.3 "setuptools<80"
	touch $@

.venv-training/ready: pyproject.toml
	$(PYTHON) -m venv .venv-training
	.venv-training/bin/python -m pip install --quiet --no-compile --editable ".[training-test]"
	touch $@

.venv/.has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".$(if $(filter demo,$*),,[$*])"
	touch $@
