//go:build instrumented

package main

import "github.com/goconsole/goconsole/instrument/auto"

func init() {
	commands["start-error"] = func() any { return auto.Err() }
}
