package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/config"
)

func TestAWrongMinSpanNeitherHidesNorAddsOtherErrors(t *testing.T) {
	learning := config.DefaultPipeline().Learning
	learning.MinSpan, learning.CPUBudget = 600*time.Nanosecond, 25
	err := learning.Validate()
	require.ErrorContains(t, err, "min_span is 600ns")
	require.ErrorContains(t, err, "cpu_budget is 25")
	assert.Len(t, strings.Split(err.Error(), "\n"), 2)
}
