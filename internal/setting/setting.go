// Package setting has the kinds of value that flags and config files give.
//
// They are structs because only then does the TOML decoder let them check a number.
package setting

import (
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/goconsole/goconsole/internal/format"
)

// invalid returns an error that the decoder can put a line number to.
func invalid(text []byte, advice string) error { return unstable.NewParserError(text, "%s", advice) }

// Span is a length of time above zero.
type Span struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Span) UnmarshalText(text []byte) (err error) {
	if s.Duration, err = time.ParseDuration(strings.ReplaceAll(string(text), " ", "")); err != nil || s.Duration <= 0 {
		return invalid(text, "write a length of time with its unit, like 500ms or 5s")
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (s Span) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Count is a whole number above zero.
type Count struct{ N int64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Count) UnmarshalText(text []byte) (err error) {
	if c.N, err = strconv.ParseInt(strings.ReplaceAll(string(text), "_", ""), 10, 64); err != nil || c.N <= 0 {
		return invalid(text, "write a whole number above 0")
	}
	return nil
}

// MarshalTOML writes c without quotes.
func (c Count) MarshalTOML() ([]byte, error) { return strconv.AppendInt(nil, c.N, 10), nil }

// Share is a fraction above 0 and up to 1.
type Share struct{ Fraction float64 }

// UnmarshalText reads 0.25 or 25%.
func (s *Share) UnmarshalText(text []byte) error {
	var ok bool
	if s.Fraction, ok = format.ParseShare(string(text)); !ok {
		return invalid(text, `write a share above 0 and up to 1, like 0.25 or "25%"`)
	}
	return nil
}

// MarshalTOML writes s without quotes.
func (s Share) MarshalTOML() ([]byte, error) {
	return strconv.AppendFloat(nil, s.Fraction, 'f', -1, 64), nil
}
