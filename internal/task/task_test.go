package task_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/task"
)

func TestOnlyATrueFailureEndsAReplay(t *testing.T) {
	for _, err := range []error{nil, detectors.ErrTooLittleData, fmt.Errorf("%w: it is blind", detectors.ErrWorse)} {
		assert.NoError(t, (&task.Task{Err: err}).Failure())
	}
	assert.ErrorIs(t, (&task.Task{Err: fs.ErrPermission}).Failure(), fs.ErrPermission)
}
