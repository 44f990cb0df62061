package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/goconsole/goconsole/internal/recording"
)

// FileName makes up a name, in the current directory, for something saved now.
func FileName(what, extension string) string {
	base := "goconsole-" + what + time.Now().Format("20060102-150405")
	name := base + extension
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprint(base, "-", n, extension)
	}
}

// SaveRawTrace writes the last seconds of the execution trace to a new file.
func (s *Source) SaveRawTrace(ctx context.Context, path string) error {
	if s.RawTrace == nil {
		return errors.New("only a running Go process has a raw trace to save")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	file, err := recording.CreatePrivate(path)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.RawTrace(ctx, file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
