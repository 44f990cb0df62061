// Package auto lets goconsole attach to any program that imports it:
//
//	import _ "github.com/goconsole/goconsole/instrument/auto"
//
// It calls [instrument.Start] with no options, so the GOCONSOLE_* environment
// variables apply. It never prints, and never stops the program.
package auto

import "github.com/goconsole/goconsole/instrument"

var server, startErr = instrument.Start()

// Err returns why the program is not listening as asked, or nil.
func Err() error { return startErr }

// Close is [instrument.Server.Close]. A program need not call it, but a console
// then misses the last fraction of a second, and the socket is left for the next
// process to clear away.
func Close() error { return server.Close() }
