ROOT := ../../protos
PROTOS := $(wildcard $(ROOT)/boxscore/v1/*.proto)
STUBS := $(PROTOS:$(ROOT)/%.proto=build/%.pb.o) build/boxscore/v1/service.grpc.pb.o
CPPFLAGS += -std=c++17 -I build $(shell pkg-config --cflags grpc++ protobuf)
LDLIBS += -pthread $(shell pkg-config --libs grpc++ protobuf)

build/client: build/client.o $(STUBS)
	$(CXX) $(LDFLAGS) -o $@ $^ $(LDLIBS)

build/client.o: client.cc build/generated
	$(COMPILE.cc) -Wall -o $@ $<

$(STUBS): %.o: build/generated
	$(COMPILE.cc) -o $@ $*.cc

build/generated: $(PROTOS)
	mkdir -p build
	protoc -I $(ROOT) --cpp_out=build $(PROTOS)
	protoc -I $(ROOT) --grpc_out=build boxscore/v1/service.proto \
		--plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin)
	touch $@
