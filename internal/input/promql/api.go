package promql

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
)

// ErrPartial says that some of the stores behind a server did not answer it.
var ErrPartial = errors.New("the server can give only part of the answer")

// A mode is what a request says about partial answers.
type mode map[string]string

// Thanos reads the first parameter, and VictoriaMetrics the second.
var (
	wholeOnly    = mode{"partial_response": "false", "deny_partial_response": "1"}
	allowPartial = mode{"partial_response": "true", "deny_partial_response": "0"}
)

// exchange is one request and its answer. It keeps what the API's library
// drops: the status and text of a refusal, and VictoriaMetrics' isPartial.
type exchange struct {
	api.Client
	mode      mode
	isPartial bool
}

func (e *exchange) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	parameters := request.URL.Query()
	for name, value := range e.mode {
		if !parameters.Has(name) {
			parameters.Set(name, value)
		}
	}
	request.URL.RawQuery = parameters.Encode()

	response, body, err := e.Client.Do(ctx, request)
	if err == nil && response.StatusCode/100 != 2 {
		err = newRefusal(response, body)
	}
	const head = 64 // the field comes before the data
	e.isPartial = bytes.Contains(body[:min(len(body), head)], []byte(`"isPartial":true`))
	return response, body, err
}

// partial returns ErrPartial, with the server's reasons, if the answer was one.
func (e *exchange) partial(warnings v1.Warnings) error {
	warnings = slices.DeleteFunc(warnings, func(w string) bool {
		// The first is about the expression. Thanos says the second of a time before its oldest data.
		return strings.HasPrefix(w, "PromQL ") || strings.HasPrefix(w, "No StoreAPIs matched")
	})
	switch {
	case len(warnings) > 0:
		return fmt.Errorf("%w: %s", ErrPartial, shorten(strings.Join(warnings, "; ")))
	case e.isPartial:
		return ErrPartial
	}
	return nil
}

// An answer is a server's result. If partial is set, it lacks something.
type answer[T any] struct {
	value   T
	partial error
}

// ask makes a request, and again after a wait for as long as it is told to slow down.
func ask[T any](ctx context.Context, c *Client, m mode, request func(context.Context, v1.API) (T, v1.Warnings, error)) (answer[T], error) {
	const longestWait, tries = time.Minute, 6
	if c.refusesModes {
		m = nil
	}
	for try := 1; ; try++ {
		e := &exchange{Client: c.http, mode: m}
		limited, cancel := context.WithTimeout(ctx, queryTimeout)
		value, warnings, err := request(limited, v1.NewAPI(e))
		cancel()
		r, refused := errors.AsType[*refusal](err)
		if !refused || r.status != http.StatusTooManyRequests || try == tries {
			return answer[T]{value, e.partial(warnings)}, explain(err)
		}
		select {
		case <-ctx.Done():
			return answer[T]{}, ctx.Err()
		case <-time.After(min(cmp.Or(r.retryAfter, time.Second<<(try-1)), longestWait)):
		}
	}
}

// A refusal is an answer with an error's status.
type refusal struct {
	status     int
	message    string
	retryAfter time.Duration // 0 if the server did not say
}

func newRefusal(response *http.Response, body []byte) *refusal {
	r := &refusal{status: response.StatusCode}
	var answer struct{ Error string }
	if json.Unmarshal(body, &answer) == nil && answer.Error != "" {
		r.message = answer.Error
	} else if !strings.Contains(response.Header.Get("Content-Type"), "html") {
		r.message = strings.TrimSpace(string(body))
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
		r.retryAfter = time.Duration(seconds) * time.Second
	}
	return r
}

func (r *refusal) Error() string {
	return fmt.Sprintf("status %d: %s", r.status, cmp.Or(shorten(r.message), http.StatusText(r.status)))
}

// shorten leaves out the middle of a long message, where servers quote the query.
func shorten(message string) string {
	const kept = 250
	if len(message) <= 2*kept {
		return message
	}
	return strings.ToValidUTF8(message[:kept]+" ... "+message[len(message)-kept:], "")
}

// statusOf returns the status of a refusal, or 0 for any other error.
func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return 0
}

// mayBeTooMuch is false for the errors that have nothing to do with a query's
// size. Servers and their proxies give nearly every other status for one that
// is too large or too slow, or just drop the connection.
func mayBeTooMuch(err error) bool {
	return !slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests}, statusOf(err))
}

// refusesPatterns recognises Google's answer to a pattern of metric names.
func refusesPatterns(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && strings.Contains(r.message, "unsupported matchtype for the __name__ label")
}

// explain adds what to do about the commonest mistakes.
func explain(err error) error {
	garbled, _ := errors.AsType[*v1.Error](err)
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w; the server wants credentials, see docs/prometheus.md", err)
	case status == http.StatusNotFound, garbled != nil && garbled.Type == v1.ErrBadResponse:
		return fmt.Errorf("%w; give the address under which /api/v1/query is served. To read a /metrics page, pipe it in with curl", err)
	}
	return err
}
