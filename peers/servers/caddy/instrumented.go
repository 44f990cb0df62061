//go:build instrumented

package main

import _ "github.com/goconsole/goconsole/instrument/auto"
