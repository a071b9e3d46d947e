// Streams three images into a session and prints its mAP: client ADDRESS SESSION
package main

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	pb "boxscore/v1"
)

var batches = []*pb.Batch{
	{
		ImageIds:    []string{"frame-1"},
		Detections:  &pb.Detections{Boxes: []float32{12, 10, 110, 110}, Scores: []float32{0.9}, Labels: []int32{0}},
		GroundTruth: &pb.GroundTruth{Boxes: []float32{10, 10, 110, 110}, Labels: []int32{0}},
	},
	// Several images share the columns, and Counts says how many rows each has.
	{
		ImageIds: []string{"frame-2", "frame-3"},
		Detections: &pb.Detections{
			Counts: []int32{2, 0},
			Boxes:  []float32{50, 60, 150, 178, 0, 0, 40, 40},
			Scores: []float32{0.8, 0.3},
			Labels: []int32{1, 0},
		},
		GroundTruth: &pb.GroundTruth{
			Counts: []int32{1, 1},
			Boxes:  []float32{50, 50, 150, 150, 20, 20, 80, 80},
			Labels: []int32{1, 0},
		},
	},
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: client ADDRESS SESSION")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(address, session string) error {
	conn, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer conn.Close()
	client := pb.NewBoxscoreServiceClient(conn)

	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	ctx = metadata.AppendToOutgoingContext(ctx, "boxscore-session", url.PathEscape(session))
	if token := os.Getenv("BOXSCORE_TOKEN"); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}

	settings := &pb.SessionSettings{
		BoxFormat: pb.BoxFormat_BOX_FORMAT_XYXY,
		Classes:   []*pb.ClassName{{Label: 0, Name: "cat"}, {Label: 1, Name: "dog"}},
	}
	if _, err := client.OpenSession(ctx, &pb.OpenSessionRequest{Session: session, Settings: settings}); err != nil {
		return err
	}
	if err := submit(ctx, client, session); err != nil {
		return err
	}

	metrics, err := client.GetMetrics(ctx, &pb.GetMetricsRequest{Session: session})
	if err != nil {
		return err
	}
	if metrics.Map == nil {
		fmt.Println("mAP undefined")
	} else {
		fmt.Printf("mAP %.6f\n", *metrics.Map)
	}
	return nil
}

func submit(ctx context.Context, client pb.BoxscoreServiceClient, session string) error {
	stream, err := client.SubmitStream(ctx)
	if err != nil {
		return err
	}
	// Send while reading: unread acknowledgements would stall a long stream.
	go func() {
		defer stream.CloseSend()
		for _, batch := range batches {
			request := &pb.SubmitStreamRequest{Session: session, Batch: batch, RequestId: newRequestID()}
			if stream.Send(request) != nil {
				return // Recv reports why
			}
		}
	}()
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		ack := response.Ack
		fmt.Printf("revision %d: %d stored, %d unchanged\n", ack.Revision, ack.Stored, ack.Unchanged)
		for _, refusal := range ack.Refusals {
			fmt.Println("refused:", refusal.Message)
		}
	}
}

func newRequestID() string {
	id := make([]byte, 16)
	if _, err := rand.Read(id); err != nil {
		panic(err)
	}
	return hex.EncodeToString(id)
}
