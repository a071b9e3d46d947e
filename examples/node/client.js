// Streams three images into a session and prints its mAP: node client.js ADDRESS SESSION
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const [address = "localhost:50051", session = "node-example"] = process.argv.slice(2);

const batches = [
  {
    imageIds: ["frame-1"],
    detections: { boxes: [12, 10, 110, 110], scores: [0.9], labels: [0] },
    groundTruth: { boxes: [10, 10, 110, 110], labels: [0] },
  },
  // Several images share the columns, and `counts` says how many rows each has.
  {
    imageIds: ["frame-2", "frame-3"],
    detections: { counts: [2, 0], boxes: [50, 60, 150, 178, 0, 0, 40, 40], scores: [0.8, 0.3], labels: [1, 0] },
    groundTruth: { counts: [1, 1], boxes: [50, 50, 150, 150, 20, 20, 80, 80], labels: [1, 0] },
  },
];

const definition = loadSync("boxscore/v1/service.proto", {
  includeDirs: [fileURLToPath(new URL("../../protos", import.meta.url))],
  longs: Number,
  defaults: true,
});
const { BoxscoreService } = grpc.loadPackageDefinition(definition).boxscore.v1;
const client = new BoxscoreService(address, grpc.credentials.createInsecure());

const metadata = new grpc.Metadata();
metadata.set("boxscore-session", encodeURIComponent(session));
if (process.env.BOXSCORE_TOKEN) metadata.set("authorization", `Bearer ${process.env.BOXSCORE_TOKEN}`);
const options = { deadline: Date.now() + 30_000 };
const call = (method, request) => promisify(client[method]).call(client, request, metadata, options);

try {
  const classes = [{ label: 0, name: "cat" }, { label: 1, name: "dog" }];
  await call("openSession", { session, settings: { boxFormat: "BOX_FORMAT_XYXY", classes } });

  const stream = client.submitStream(metadata, options);
  for (const batch of batches) stream.write({ session, batch, requestId: randomUUID() });
  stream.end();
  for await (const { ack } of stream) {
    console.log(`revision ${ack.revision}: ${ack.stored} stored, ${ack.unchanged} unchanged`);
    for (const refusal of ack.refusals) console.log(`refused: ${refusal.message}`);
  }

  const { map } = await call("getMetrics", { session });
  console.log(`mAP ${map?.toFixed(6) ?? "undefined"}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  client.close();
}
