package cli

import (
	"errors"
	"os"

	"github.com/goconsole/goconsole/internal/launch"
	"github.com/spf13/cobra"
)

func (a *app) runCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "run PACKAGE [ARG...]",
		Short: "Build a program, start it, and attach to it",
		Args:  needs("a package", 0),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, output := cmd.Context(), new(launch.Output)
			spec := launch.Spec{Package: args[0], Args: args[1:], BuildOutput: os.Stderr, Output: output}
			reporting := flags.json || flags.failOn != nil || flags.span != 0 || !hasTerminal()
			if reporting {
				spec.Output = os.Stderr
			}
			program, err := launch.Run(ctx, spec)
			if err != nil {
				return err
			}
			src, err := program.Source(ctx)
			if err == nil && reporting {
				err = a.report(ctx, src, flags)
			} else if err == nil {
				err = a.show(ctx, src, output)
			}
			status, closeErr := program.Close()
			if err = errors.Join(err, closeErr); err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	flags.register(cmd, "report after this long, and stop the program")
	return cmd
}
