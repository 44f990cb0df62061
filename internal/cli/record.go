package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/recording"
	"github.com/goconsole/goconsole/internal/source"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"github.com/spf13/cobra"
)

func (a *app) recordCommand() *cobra.Command {
	var path string
	var span time.Duration
	var force bool
	cmd := &cobra.Command{
		Use:   "record [TARGET] -o FILE",
		Short: "Save what a target does, to look at later",
		Long:  "Record saves a target's updates until Ctrl-C, or for a time. Any command takes the file as its target.",
		Example: `  console record 4242 -o incident.rec --for 2m
  console incident.rec`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if path == "" {
				return errors.New("record needs a file to write: -o FILE")
			}
			if _, err := os.Lstat(path); err == nil && !force {
				return fmt.Errorf("%s exists; choose another name, or use --force", path)
			}
			src, err := a.open(cmd.Context(), args)
			if err != nil {
				return err
			}
			return record(cmd.Context(), src, span, path, force)
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "the `file` to write")
	cmd.Flags().Var((*spanValue)(&span), "for", "how long to record (default until Ctrl-C)")
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return cmd
}

func record(ctx context.Context, src *source.Source, span time.Duration, path string, force bool) error {
	var w *recording.Writer
	// The file is made only when there is something to put in it, so a failure to connect replaces nothing.
	err := src.For(ctx, span, func(u *pb.Update) (err error) {
		if w == nil {
			if w, err = createRecording(path, force); err != nil {
				return err
			}
		}
		return w.Write(u)
	})
	if w == nil {
		return err
	}
	closeErr := w.Close()
	if errors.Is(err, context.Canceled) || errors.Is(err, source.ErrGone) {
		err = nil
	}
	if err = cmp.Or(err, closeErr); err != nil {
		return fmt.Errorf("%w; %s holds the %s before that", err, path, format.Plural(int64(w.Updates), "update"))
	}
	tell(fmt.Sprintf("saved %s in %s", format.Plural(int64(w.Updates), "update"), path))
	return nil
}

func createRecording(path string, force bool) (*recording.Writer, error) {
	// Removing it first gives the new file our mode, and leaves whole one that is being read.
	if info, err := os.Lstat(path); force && err == nil && info.Mode().IsRegular() {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	file, err := recording.CreatePrivate(path)
	if err != nil {
		return nil, err
	}
	return recording.NewWriter(file)
}
