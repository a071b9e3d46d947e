// Streams three images into a session and prints its mAP: client ADDRESS SESSION
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "boxscore/v1/service.grpc.pb.h"

namespace pb = boxscore::v1;

struct Box {
  float left, top, right, bottom;
  int label;
  float score = 0;
};

struct Image {
  std::string id;
  std::vector<Box> detections, objects;
};

const std::vector<std::vector<Image>> kBatches = {
    {{"frame-1", {{12, 10, 110, 110, 0, 0.9f}}, {{10, 10, 110, 110, 0}}}},
    {{"frame-2", {{50, 60, 150, 178, 1, 0.8f}, {0, 0, 40, 40, 0, 0.3f}}, {{50, 50, 150, 150, 1}}},
     {"frame-3", {}, {{20, 20, 80, 80, 0}}}},
};

// A batch's images share the columns, and `counts` says how many rows each has.
template <typename Side>
void AddRows(const std::vector<Box>& boxes, Side* side) {
  side->add_counts(boxes.size());
  for (const Box& box : boxes) {
    for (float value : {box.left, box.top, box.right, box.bottom}) side->add_boxes(value);
    side->add_labels(box.label);
  }
}

void AddImage(const Image& image, pb::Batch* batch) {
  batch->add_image_ids(image.id);
  AddRows(image.detections, batch->mutable_detections());
  AddRows(image.objects, batch->mutable_ground_truth());
  for (const Box& box : image.detections) batch->mutable_detections()->add_scores(box.score);
}

std::string NewRequestId() {
  std::random_device random;
  std::string id;
  for (int i = 0; i < 32; ++i) id += "0123456789abcdef"[random() % 16];
  return id;
}

// A name with other characters than letters, digits and -._~ needs percent-encoding here.
std::unique_ptr<grpc::ClientContext> NewContext(const std::string& session) {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
  context->AddMetadata("boxscore-session", session);
  if (const char* token = std::getenv("BOXSCORE_TOKEN")) {
    context->AddMetadata("authorization", std::string("Bearer ") + token);
  }
  return context;
}

grpc::Status Open(pb::BoxscoreService::Stub& stub, const std::string& session) {
  pb::OpenSessionRequest request;
  request.set_session(session);
  request.mutable_settings()->set_box_format(pb::BOX_FORMAT_XYXY);
  int label = 0;
  for (const char* name : {"cat", "dog"}) {
    pb::ClassName* declared = request.mutable_settings()->add_classes();
    declared->set_label(label++);
    declared->set_name(name);
  }
  pb::OpenSessionResponse response;
  return stub.OpenSession(NewContext(session).get(), request, &response);
}

grpc::Status Submit(pb::BoxscoreService::Stub& stub, const std::string& session) {
  auto context = NewContext(session);
  auto stream = stub.SubmitStream(context.get());
  // Write while reading: unread acknowledgements would stall a long stream.
  std::thread writer([&] {
    for (const auto& images : kBatches) {
      pb::SubmitStreamRequest request;
      request.set_session(session);
      request.set_request_id(NewRequestId());
      for (const Image& image : images) AddImage(image, request.mutable_batch());
      if (!stream->Write(request)) return;  // Finish reports why
    }
    stream->WritesDone();
  });
  for (pb::SubmitStreamResponse response; stream->Read(&response);) {
    const pb::Acknowledgement& ack = response.ack();
    std::cout << "revision " << ack.revision() << ": " << ack.stored() << " stored, "
              << ack.unchanged() << " unchanged\n";
    for (const auto& refusal : ack.refusals()) std::cout << "refused: " << refusal.message() << "\n";
  }
  writer.join();
  return stream->Finish();
}

grpc::Status PrintMap(pb::BoxscoreService::Stub& stub, const std::string& session) {
  pb::GetMetricsRequest request;
  request.set_session(session);
  pb::GetMetricsResponse metrics;
  grpc::Status status = stub.GetMetrics(NewContext(session).get(), request, &metrics);
  if (metrics.has_map()) {
    std::cout << "mAP " << std::fixed << std::setprecision(6) << metrics.map() << "\n";
  } else if (status.ok()) {
    std::cout << "mAP undefined\n";
  }
  return status;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: client ADDRESS SESSION\n";
    return 2;
  }
  auto channel = grpc::CreateChannel(argv[1], grpc::InsecureChannelCredentials());
  auto stub = pb::BoxscoreService::NewStub(channel);
  for (auto step : {Open, Submit, PrintMap}) {
    if (grpc::Status status = step(*stub, argv[2]); !status.ok()) {
      std::cerr << status.error_message() << "\n";
      return 1;
    }
  }
}
