# Builds against Debian's Go packages, so it downloads nothing.
ROOT := ../../protos
PROTOS := $(wildcard $(ROOT)/boxscore/v1/*.proto)

build/client: main.go $(PROTOS)
	mkdir -p build/src
	protoc -I $(ROOT) --go_out=build/src $(PROTOS)
	protoc -I $(ROOT) --go-grpc_out=build/src boxscore/v1/service.proto
	GO111MODULE=off GOPATH=$(CURDIR)/build:/usr/share/gocode go build -o $@ main.go
