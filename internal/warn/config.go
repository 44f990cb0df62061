package warn

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Config says what a judge warns about.
type Config struct {
	Warn       []Match    `toml:"warn" comment:"The only warnings to raise: KIND, or KIND:GROUP, where * matches anything. Empty means all."`
	Allow      []Match    `toml:"allow" comment:"Warnings not to raise, in the same form."`
	Thresholds Thresholds `toml:"thresholds"`
}

// DefaultConfig has every kind on.
func DefaultConfig() Config { return Config{Thresholds: defaultThresholds()} }

func (c *Config) raises(kind Kind, group string) bool {
	covers := func(m Match) bool { return m.covers(kind, group) }
	return (len(c.Warn) == 0 || slices.ContainsFunc(c.Warn, covers)) && !slices.ContainsFunc(c.Allow, covers)
}

// Match picks a kind of warning, or all kinds, in some groups or in all.
type Match struct {
	text  string
	kinds []Kind
	group *regexp.Regexp
}

func (m *Match) covers(kind Kind, group string) bool {
	return slices.Contains(m.kinds, kind) && (m.group == nil || m.group.MatchString(group))
}

// UnmarshalText reads KIND or KIND:GROUP.
func (m *Match) UnmarshalText(text []byte) (err error) {
	kind, group, hasGroup := strings.Cut(string(text), ":")
	*m = Match{text: string(text)}
	if m.kinds, err = ParseKinds([]string{kind}); err != nil {
		return errors.New(err.Error() + "; for a group, write any:GROUP")
	}
	if hasGroup {
		// The star of a pointer receiver, as in (*conn).serve, matches itself too.
		m.group, err = regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(group)), `\*`, ".*") + "$")
	}
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (m Match) MarshalText() ([]byte, error) { return []byte(m.text), nil }
