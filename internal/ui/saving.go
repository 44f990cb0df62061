package ui

import (
	"context"

	"github.com/goconsole/goconsole/internal/source"
)

func outcome(done string, err error) line {
	if err != nil {
		return styled(err.Error(), alarm)
	}
	return styled(done, good)
}

func (c *console) seekWarning(direction int) {
	if !c.session.SeekWarning(direction) {
		c.message = styled("No other warning was raised in that direction.", notice)
	}
}

func (c *console) toggleRecording() {
	if path, err := c.session.StopRecording(); path != "" {
		c.message = outcome("Saved "+path, err)
		return
	}
	path := source.FileName("", ".rec")
	c.message = outcome("Recording to "+path+". R stops.", c.session.StartRecording(path))
}

func (c *console) saveRawTrace() {
	src, path := c.view.Source, source.FileName("", ".trace")
	c.message = styled("Saving the trace…", notice)
	go func() {
		select {
		case c.news <- outcome("Saved. Open it with: go tool trace "+path, src.SaveRawTrace(context.Background(), path)):
			c.redraw()
		default:
		}
	}()
}
