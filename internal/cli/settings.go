package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/goconsole/goconsole/internal/config"
	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/warn"
	"github.com/spf13/cobra"
)

// settingFlags are applied after the config file, which one of them names.
type settingFlags struct {
	path    string
	changes []func(*config.Config) error
}

func (a *app) registerSettings(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.settings.path, "config", "", "read this config `file` in place of your own")
	later := func(apply func(*config.Config, string) error) func(string) error {
		return func(value string) error {
			a.settings.changes = append(a.settings.changes, func(c *config.Config) error { return apply(c, value) })
			return apply(new(config.Default()), value) // so that the error names the flag
		}
	}
	value := func(name, short, usage string, apply func(*config.Config, string) error) {
		flags.FuncP(name, short, usage, later(apply))
	}
	toggle := func(name, usage string, field func(*config.Config) *bool) {
		flags.BoolFunc(name, usage, later(func(c *config.Config, value string) (err error) {
			*field(c), err = strconv.ParseBool(value)
			return err
		}))
	}
	toggle("all", "also show the runtime's goroutines and goconsole's", func(c *config.Config) *bool { return &c.All })
	toggle("no-colors", "use no colours", func(c *config.Config) *bool { return &c.NoColors })
	toggle("ascii-only", "draw with ASCII characters only", func(c *config.Config) *bool { return &c.ASCIIOnly })
	value("retain-for", "", "list a task that has ended for this `duration`, or none for no limit (default 6s)", func(c *config.Config, v string) error {
		return c.RetainFor.UnmarshalText([]byte(v))
	})
	value("set", "", "change a `threshold`, as in never-yielded.poll=1s", (*config.Config).Set)
	value("warn", "W", "raise only these `kinds` of warning, in place of the config's list", func(c *config.Config, list string) (err error) {
		c.Warn, err = appendMatches(nil, list)
		return err
	})
	value("allow", "A", "do not raise these `kinds`, or KIND:GROUP for one group", func(c *config.Config, list string) (err error) {
		c.Allow, err = appendMatches(c.Allow, list)
		return err
	})
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// A mistake in the config must not break every new shell.
		if strings.Contains(cmd.CommandPath(), "complet") || cmd.Name() == "help" || cmd.Name() == "list" {
			return nil
		}
		return a.loadSettings()
	}
}

func appendMatches(matches []warn.Match, list string) ([]warn.Match, error) {
	for item := range strings.SplitSeq(list, ",") {
		var match warn.Match
		if err := match.UnmarshalText([]byte(item)); err != nil {
			return nil, err
		}
		matches = append(matches, match)
	}
	return matches, nil
}

func (a *app) loadSettings() error {
	path := cmp.Or(a.settings.path, config.DefaultPath())
	if err := a.Load(path); err != nil && (a.settings.path != "" || !errors.Is(err, os.ErrNotExist)) {
		return err
	}
	for _, change := range a.settings.changes {
		if err := change(&a.Config); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "config",
		Short:   "Print the settings in effect, as a config file",
		Example: "  console config --set leak.growth=100 > team.toml",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			fmt.Fprintf(os.Stderr, "# The config file is %s\n", format.Text(cmp.Or(a.settings.path, config.DefaultPath())))
			return a.Write(os.Stdout)
		},
	}
}
