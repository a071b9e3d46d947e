"""The generated gRPC stubs. `make stubs` writes them from protos/."""
