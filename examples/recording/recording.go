// Package recording embeds the metrics that the demo plays.
package recording

import _ "embed"

// Search is gzipped OTLP JSON, one request a line: a Lucene search service on
// JDK 17 with G1 and a 128 MB heap, under a changing load, read each second.
// Its three replicas were recorded apart and laid on one time line. The last
// one to start has a leak, and the recording stops before its heap runs out.
//
//go:embed search.jsonl.gz
var Search []byte
