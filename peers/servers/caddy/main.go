// Caddy runs a reverse proxy in front of a static site on loopback. Its admin
// address has the pprof endpoints.
//
//	caddy ADMIN_PORT PROXY_PORT SITE_PORT
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/caddyserver/caddy/v2"
	_ "github.com/caddyserver/caddy/v2/modules/caddyhttp/reverseproxy"
)

const config = `{
	"admin": {"listen": "127.0.0.1:%[1]s", "config": {"persist": false}},
	"logging": {"logs": {"default": {"level": "ERROR"}}},
	"apps": {"http": {"servers": {
		"proxy": {"listen": ["127.0.0.1:%[2]s"], "automatic_https": {"disable": true},
			"routes": [{"handle": [{"handler": "reverse_proxy", "upstreams": [{"dial": "127.0.0.1:%[3]s"}]}]}]},
		"site": {"listen": ["127.0.0.1:%[3]s"], "automatic_https": {"disable": true},
			"routes": [{"handle": [{"handler": "static_response", "body": "hello"}]}]}
	}}}
}`

func main() {
	if err := caddy.Load(fmt.Appendf(nil, config, os.Args[1], os.Args[2], os.Args[3]), true); err != nil {
		log.Fatal(err)
	}
	log.Print("running [caddy]")
	select {}
}
