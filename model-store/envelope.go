package modelstore

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/tinylib/msgp/msgp"
)

// FormatVersion is the newest version that this release reads. It writes each file
// in the oldest version that has the same meaning, which older releases then read too.
const FormatVersion = 2

const (
	modelFormat       = "foreshock.model"
	trainingSetFormat = "foreshock.memory"
	stateFormat       = "foreshock.state"
)

// Why a file is refused.
var (
	ErrDamaged  = errors.New("the file is damaged")
	ErrNewer    = errors.New("the file is from a newer release")
	ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func seal(format string, version int, body msgp.Marshaler) ([]byte, error) {
	content, err := body.MarshalMsg(nil)
	if err != nil {
		return nil, err
	}
	return (&wireEnvelope{format, version, crc32.Checksum(content, castagnoli), content}).MarshalMsg(nil)
}

func unseal(content []byte, format string, body msgp.Unmarshaler) (version int, _ error) {
	if len(content) > MaxFileSize {
		return 0, ErrTooLarge
	}
	var e wireEnvelope
	rest, err := e.UnmarshalMsg(content)
	switch {
	case e.Format == format && e.Version > FormatVersion:
		return 0, fmt.Errorf("%w: it has format version %d, and this release reads up to %d", ErrNewer, e.Version, FormatVersion)
	case err != nil:
		return 0, damaged(err)
	case e.Format != format || e.Version < 1 || len(rest) > 0:
		return 0, damaged(fmt.Errorf("it is not a %s file", format))
	case e.Checksum != crc32.Checksum(e.Body, castagnoli):
		return 0, damaged(errors.New("its checksum does not match"))
	}
	_, err = body.UnmarshalMsg(e.Body)
	return e.Version, damaged(err)
}

// damaged marks err, unless it is nil, as the reason for ErrDamaged.
func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}
