package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	headSize = 64 << 10 // how much of a file tells its format

	maxRequestLine = 64 << 20  // one OTLP request
	maxTextLine    = 1 << 20   // one line of Prometheus text or of a table
	maxWhole       = 256 << 20 // of a file, the part that has to be held in memory
)

var errTooLarge = fmt.Errorf("is larger than the limit of %d MiB for its format; split it into several files", maxWhole>>20)

// openText returns the content as UTF-8, uncompressed.
func openText(in io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(in)
	in = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" { // a read error comes up again later
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		in = unzipped
	}
	return bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), headSize), nil
}

type format int

const (
	otlpJSON format = iota
	queryAnswer
	prometheusText
	csvTable
)

var (
	jsonStart         = regexp.MustCompile(`^[\[\s]*\{`)
	tellingKey        = regexp.MustCompile(`"(?:resource\w+|(resultType|result|metric|errorType))"\s*:`)
	prometheusComment = regexp.MustCompile(`(?m)^# (HELP|TYPE) `)
	prometheusSample  = regexp.MustCompile(`^[a-zA-Z_:][\w:]*(\{\s*\w+\s*=\s*".*|(\{\})?\s+([-+.\deE]+|NaN|[-+]Inf)(\s+-?\d+)?)$`)
)

// detect tells the format from the start of the text.
func detect(text *bufio.Reader) (format, error) {
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, atLine(bytes.Count(head, newline)+1, err)
	}
	switch head = bytes.TrimSpace(head); {
	case len(head) == 0:
		return 0, errors.New("is empty")
	case bytes.IndexByte(head, 0) >= 0:
		return 0, errors.New("is not text; save it as JSON, Prometheus text or CSV, in UTF-8")
	case jsonStart.Match(head):
		if key := tellingKey.FindSubmatch(head); key != nil && key[1] != nil {
			return queryAnswer, nil
		}
		return otlpJSON, nil
	case prometheusComment.Match(head) || startsWithSamples(head):
		return prometheusText, nil
	}
	return csvTable, nil
}

// startsWithSamples looks at several lines, because a table's title, such as
// "Report 2026", can pass for a Prometheus sample.
func startsWithSamples(head []byte) bool {
	samples := 0
	for line := range bytes.FieldsFuncSeq(head, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		if !prometheusSample.Match(line) {
			return false
		}
		if samples++; samples == 5 {
			break
		}
	}
	return samples > 0
}

var newline = []byte("\n")

// lines reads lines of bounded length and counts them.
type lines struct {
	*bufio.Scanner
	number   int // of the line last read
	limit    int
	searched int // bytes of the next line that hold no terminator
}

func newLines(text io.Reader, limit int) *lines {
	l := &lines{Scanner: bufio.NewScanner(text), limit: limit}
	l.Buffer(make([]byte, headSize), limit)
	l.Split(l.split)
	return l
}

// split is bufio.ScanLines with two differences. A lone carriage return ends a
// line too, as in spreadsheets from a Mac. And it goes on from where it stopped:
// starting again after every read takes many seconds on a very long line.
func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := len(data)
	for _, terminator := range []byte{'\n', '\r'} {
		if i := bytes.IndexByte(data[l.searched:end], terminator); i >= 0 {
			end = l.searched + i
		}
	}
	switch rest := data[end:]; {
	case !atEOF && (len(rest) == 0 || string(rest) == "\r"), len(data) == 0:
		l.searched = end
		return 0, nil, nil
	case bytes.HasPrefix(rest, []byte("\r\n")):
		advance = end + 2
	default:
		advance = min(end+1, len(data))
	}
	l.searched = 0
	return advance, data[:end], nil
}

func (l *lines) next() bool {
	l.number++
	return l.Scan()
}

func (l *lines) err() error {
	switch err := l.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d MiB", l.number, l.limit>>20)
	case err != nil:
		return atLine(l.number, err)
	}
	return nil
}

// appendRest appends the remaining lines to text, each ended by a line feed.
func (l *lines) appendRest(text []byte) ([]byte, error) {
	for l.next() {
		if text = append(append(text, l.Bytes()...), '\n'); len(text) > maxWhole {
			return nil, errTooLarge
		}
	}
	return text, l.err()
}

func atLine(number int, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("line %d: the data is cut short: %w", number, err)
	}
	return fmt.Errorf("line %d: %w", number, err)
}
