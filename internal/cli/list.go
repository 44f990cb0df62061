package cli

import (
	"fmt"

	"github.com/goconsole/goconsole/internal/report"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/spf13/cobra"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List your instrumented processes on this machine",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			targets, err := source.List(cmd.Context())
			if err != nil {
				return err
			}
			if len(targets) == 0 {
				tell(errNoProcess.Error())
				return nil
			}
			rows := [][]string{{"PID", "PROGRAM", "GO", "SOCKET"}}
			for _, t := range targets {
				rows = append(rows, []string{fmt.Sprint(t.GetPid()), t.GetProgram(), t.GetGoVersion(), socket.Path(int(t.GetPid()))})
				if t.GetProblem() != "" {
					defer tell(fmt.Sprintf("process %d: %s", t.GetPid(), t.GetProblem()))
				}
			}
			_, err = fmt.Print(report.Table(rows))
			return err
		},
	}
}
