// Package textfile reads small text files, however an editor saved them.
package textfile

import (
	"fmt"
	"io"
	"os"

	"github.com/goconsole/goconsole/internal/format"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file as UTF-8. Windows editors add a byte order mark, and PowerShell writes UTF-16.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if err == nil && int64(len(text)) > limit {
		return nil, fmt.Errorf("%s is over the limit of %s", path, format.Bytes(limit))
	}
	return text, err
}
