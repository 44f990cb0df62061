// Console is top for the tasks of a running Go process.
package main

import (
	"os"

	"github.com/goconsole/goconsole/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
