package promql

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/prometheus/common/config"
)

const maxResponse = 256 << 20 // after decompression

// IsAddress reports whether an input is meant as a server rather than a file.
func IsAddress(input string) bool {
	return strings.HasPrefix(input, "http://") || strings.HasPrefix(input, "https://")
}

// CheckAddress refuses what is no server's base URL.
func CheckAddress(address string) error {
	if u, err := url.Parse(address); err != nil || !IsAddress(address) || u.Host == "" {
		return errors.New("the Prometheus address must be a URL, such as http://prometheus:9090") // it may hold a password
	}
	return nil
}

// Redacted returns the address without its password.
func Redacted(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "the Prometheus server"
	}
	return u.Redacted()
}

var matchers = regexp.MustCompile(`^(\s*[a-zA-Z_]\w*\s*(=|!=|=~|!~)\s*("([^"\\]|\\.)*"|'([^'\\]|\\.)*')\s*(,|$))*$`)

// CheckLabels refuses anything but a list of label matchers.
func CheckLabels(labels string) error {
	if !matchers.MatchString(unbraced(labels)) {
		return fmt.Errorf(`labels is %q; it must be label matchers, such as cluster="eu",namespace=~"shop-.*"`, labels)
	}
	return nil
}

func unbraced(labels string) string { return strings.Trim(labels, "{} \t\n") }

// Transport returns one with the authentication and TLS settings of a file in
// Prometheus' own http_config format, or the default one for an empty path.
func Transport(path string) (http.RoundTripper, error) {
	if path == "" {
		return http.DefaultTransport, nil
	}
	settings, _, err := config.LoadHTTPConfigFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config.NewRoundTripperFromConfig(*settings, "foreshock")
}

// bounded stops a response before it fills the memory.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
	}
	return response, err
}
