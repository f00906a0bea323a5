// Package ports finds addresses for the servers that tests start.
package ports

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

// Free returns a loopback address that nothing listens on.
func Free(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}
