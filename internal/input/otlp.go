package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.opentelemetry.io/collector/pdata/pmetric"
)

// Requests iterates over the OTLP JSON requests in r, gzipped or not. The
// caller owns each one. An error names its line and is the last thing yielded.
func Requests(r io.Reader) iter.Seq2[pmetric.Metrics, error] {
	return func(yield func(pmetric.Metrics, error) bool) {
		text, err := openText(r)
		if err != nil {
			yield(pmetric.Metrics{}, err)
			return
		}
		otlpRequests(text)(yield)
	}
}

// Decoding is nearly all the work of reading, so several requests are decoded
// at once, up to these bounds.
const (
	aheadRequests = 16
	aheadBytes    = 4 << 20
)

// A request is the JSON of one request, and what decoding it gives.
type request struct {
	line int
	text []byte

	done    chan struct{}
	metrics pmetric.Metrics
	err     error
}

func (r *request) decode() {
	defer close(r.done)
	if r.err != nil {
		return
	}
	var unmarshaler pmetric.JSONUnmarshaler
	if r.metrics, r.err = unmarshaler.UnmarshalMetrics(r.text); r.err == nil {
		return
	}
	// The decoder's message goes on to quote the input, which may hold secrets.
	cause, _, _ := strings.Cut(r.err.Error(), ", error found in")
	if !json.Valid(r.text) {
		cause = json.Unmarshal(r.text, new(any)).Error()
	}
	r.err = fmt.Errorf("line %d: not an OTLP JSON request: %s", r.line, cause)
}

func otlpRequests(text io.Reader) iter.Seq2[pmetric.Metrics, error] {
	return func(yield func(pmetric.Metrics, error) bool) {
		found := false
		for r := range decodeAhead(splitRequests(text)) {
			if r.err != nil {
				yield(pmetric.Metrics{}, r.err)
				return
			}
			if r.metrics.ResourceMetrics().Len() == 0 { // logs or traces in the same file
				continue
			}
			found = true
			if !yield(r.metrics, nil) {
				return
			}
		}
		if !found {
			yield(pmetric.Metrics{}, errors.New(`is JSON but holds no OTLP metrics: expected objects with "resourceMetrics", or an answer of Prometheus' query API`))
		}
	}
}

// decodeAhead yields the requests decoded, in their order.
func decodeAhead(requests iter.Seq[*request]) iter.Seq[*request] {
	return func(yield func(*request) bool) {
		var pending []*request
		size := 0
		yieldOldest := func() bool {
			r := pending[0]
			pending[0], pending, size = nil, pending[1:], size-len(r.text)
			<-r.done
			return yield(r)
		}
		for r := range requests {
			r.done = make(chan struct{})
			pending, size = append(pending, r), size+len(r.text)
			go r.decode()
			for len(pending) > aheadRequests || size > aheadBytes {
				if !yieldOldest() {
					return
				}
			}
		}
		for len(pending) > 0 {
			if !yieldOldest() {
				return
			}
		}
	}
}

// splitRequests cuts the text into requests. If the first line is a whole
// request, every line is, and the text is streamed without parsing it twice.
func splitRequests(text io.Reader) iter.Seq[*request] {
	return func(yield func(*request) bool) {
		lines := newLines(text, maxRequestLine)
		for first := true; lines.next(); {
			line, number := bytes.Clone(bytes.TrimSpace(lines.Bytes())), lines.number
			switch {
			case len(line) == 0:
				continue
			case first && (line[0] == '[' || !json.Valid(line)):
				whole, err := lines.appendRest(append(line, '\n'))
				if err != nil {
					yield(&request{err: err})
				} else {
					splitValues(whole, number, yield)
				}
				return
			case bytes.Contains(line, []byte(`}{"resource`)): // files joined without a line break
				if !splitValues(line, number, yield) {
					return
				}
			case !yield(&request{line: number, text: line}):
				return
			}
			first = false
		}
		if err := lines.err(); err != nil {
			yield(&request{err: err})
		}
	}
}

// splitValues yields the JSON values of text, which starts at the given line,
// and in place of an array its elements. It reports whether to go on.
func splitValues(text []byte, line int, yield func(*request) bool) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	counted, depth := 0, 0
	lineAt := func(offset int) int {
		line += bytes.Count(text[counted:offset], newline)
		counted = offset
		return line
	}
	for {
		var value json.RawMessage
		var err error
		switch rest := bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"); {
		case len(rest) == 0 && depth == 0:
			return true
		case len(rest) == 0:
			err = io.ErrUnexpectedEOF
		case rest[0] == '[':
			_, err = decoder.Token()
			depth++
		case rest[0] == ']':
			_, err = decoder.Token()
			depth--
		default:
			err = decoder.Decode(&value)
		}
		if err != nil {
			offset := len(bytes.TrimSpace(text))
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				offset = min(int(syntax.Offset)-1, offset)
			}
			yield(&request{err: atLine(lineAt(max(offset, counted)), fmt.Errorf("not valid JSON: %w", err))})
			return false
		}
		if value != nil && !yield(&request{line: lineAt(int(decoder.InputOffset()) - len(value)), text: value}) {
			return false
		}
	}
}
