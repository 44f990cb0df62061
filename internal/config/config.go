// Package config reads and writes the console's settings, in TOML.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/goconsole/goconsole/internal/setting"
	"github.com/goconsole/goconsole/internal/textfile"
	"github.com/goconsole/goconsole/internal/ui"
	"github.com/goconsole/goconsole/internal/warn"
)

// maxSize is far more than any config needs.
const maxSize = 1 << 20

// Config is what a file, and then the flags, have set. Users keep their files,
// so a key is never removed or given another meaning.
type Config struct {
	All         bool            `toml:"all" comment:"Show the runtime's goroutines and goconsole's."`
	NoColors    bool            `toml:"no-colors"`
	ASCIIOnly   bool            `toml:"ascii-only"`
	RetainFor   Retention       `toml:"retain-for" comment:"How long a task that has ended stays in the lists, or none for no limit."`
	HideColumns []ui.ColumnName `toml:"hide-columns"`
	warn.Config
}

// Default is the config with no file and no flags.
func Default() Config {
	return Config{RetainFor: Retention{setting.Span{Duration: 6 * time.Second}}, Config: warn.DefaultConfig()}
}

// DefaultPath is in the user's config directory, or "" if they have none.
func DefaultPath() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "goconsole", "config.toml")
}

// Load changes c by what a file says.
func (c *Config) Load(path string) error {
	text, err := textfile.Read(path, maxSize)
	if err != nil {
		return err
	}
	if line, err := c.decode(text); err != nil {
		return fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return nil
}

// Set changes one threshold, given as in never-yielded.poll=1s.
func (c *Config) Set(assignment string) error {
	key, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return errors.New("write it like never-yielded.poll=1s; `console config` lists the thresholds")
	}
	_, err := c.decode([]byte("thresholds." + key + " = " + strconv.Quote(strings.TrimSpace(value))))
	return err
}

func (c *Config) decode(text []byte) (line int, err error) {
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ = unknown.Errors[0].Position()
		return line, fmt.Errorf("unknown key %s; those here are %s", strings.Join(unknown.Errors[0].Key(), "."), keysBeside(unknown.Errors[0].Key()))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = bad.Position()
		return line, errors.New(wrongType.ReplaceAllString(strings.TrimPrefix(bad.Error(), "toml: "), "this key does not take a $1; docs/console.md has an example"))
	}
	return 1, err
}

var wrongType = regexp.MustCompile(`cannot decode TOML (\w+) into .*`)

// keysBeside lists the keys of the innermost table that an unknown one is in.
func keysBeside(key toml.Key) string {
	var text bytes.Buffer
	var table map[string]any
	_ = cmp.Or(new(Default()).Write(&text), toml.Unmarshal(text.Bytes(), &table)) // a test reads this back
	for _, name := range key {
		inner, ok := table[name].(map[string]any)
		if !ok {
			break
		}
		table = inner
	}
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}

// Write writes c as a file that Load reads.
func (c *Config) Write(w io.Writer) error {
	return toml.NewEncoder(w).EnableMarshalerInterface().Encode(c)
}

// Retention is a length of time, or "none" for no limit.
type Retention struct{ setting.Span }

const forever = time.Duration(1<<63 - 1)

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Retention) UnmarshalText(text []byte) error {
	switch strings.ToLower(string(text)) {
	case "none":
		r.Duration = forever
	case "0", "0s":
		r.Duration = 0
	default:
		return r.Span.UnmarshalText(text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (r Retention) MarshalText() ([]byte, error) {
	if r.Duration == forever {
		return []byte("none"), nil
	}
	return r.Span.MarshalText()
}
