package cli

import (
	"fmt"
	"strings"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/warn"
	"github.com/spf13/cobra"
)

// completeTarget offers the local processes, and then files.
func completeTarget(cmd *cobra.Command, args []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	targets, _ := source.List(cmd.Context()) // with none, there are still files
	for _, t := range targets {
		offers = append(offers, cobra.CompletionWithDesc(fmt.Sprint(t.GetPid()), format.Text(t.GetProgram())))
	}
	return offers, cobra.ShellCompDirectiveDefault
}

// completeKinds offers each kind after those that have been typed.
func completeKinds(_ *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, kind := range append(warn.Kinds(), "any") {
		offers = append(offers, typed[:strings.LastIndex(typed, ",")+1]+string(kind))
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func addCompletions(cmd *cobra.Command) {
	if strings.Contains(cmd.Use, "TARGET") {
		cmd.ValidArgsFunction = completeTarget
	}
	for _, name := range []string{"fail-on", "trace-on", "warn", "allow"} {
		_ = cmd.RegisterFlagCompletionFunc(name, completeKinds) // not every command has each
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}
