package instrument

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"

	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/secret"
	"github.com/goconsole/goconsole/internal/server"
)

// Option changes how [Start] or [Register] serves. It wins over the environment.
type Option func(*config)

type config struct {
	address   string
	budget    float64
	tls       *tls.Config
	tokenFile string
}

// WithAddress also listens on TCP at host:port, as GOCONSOLE_BIND does. With no
// host, it means 127.0.0.1. Beyond loopback, it needs TLS and either a token or
// client certificates.
func WithAddress(address string) Option { return func(c *config) { c.address = address } }

// WithTLS serves TCP over TLS, in place of GOCONSOLE_TLS_CERT, GOCONSOLE_TLS_KEY
// and GOCONSOLE_TLS_CLIENT_CA. To admit consoles by their certificates, set
// ClientCAs, and ClientAuth to [tls.RequireAndVerifyClientCert].
func WithTLS(settings *tls.Config) Option { return func(c *config) { c.tls = settings } }

// WithTokenFile admits over TCP only the consoles that have the token in a file,
// in place of GOCONSOLE_TOKEN or GOCONSOLE_TOKEN_FILE.
func WithTokenFile(path string) Option { return func(c *config) { c.tokenFile = path } }

// WithCPUBudget sets the share of GOMAXPROCS that tracing may cost while a
// console is attached, as GOCONSOLE_CPU_BUDGET does. Past it, the process is
// traced in windows. The default is 0.1, and 1 lifts the limit.
func WithCPUBudget(share float64) Option { return func(c *config) { c.budget = share } }

func configure(options []Option) (config, error) {
	cfg := config{budget: budget.Default}
	if text := os.Getenv("GOCONSOLE_CPU_BUDGET"); text != "" {
		var err error
		if cfg.budget, err = budget.Parse(text); err != nil {
			return cfg, fmt.Errorf("GOCONSOLE_CPU_BUDGET: %w", err)
		}
	}
	for _, option := range options {
		if option != nil {
			option(&cfg)
		}
	}
	return cfg, budget.Check(cfg.budget)
}

func (c *config) access() (access server.Access, err error) {
	if access.Token, err = secret.Token(c.tokenFile); err != nil {
		return access, err
	}
	cert, key, clientCA := os.Getenv("GOCONSOLE_TLS_CERT"), os.Getenv("GOCONSOLE_TLS_KEY"), os.Getenv("GOCONSOLE_TLS_CLIENT_CA")
	if access.TLS = c.tls; c.tls != nil || cert+key+clientCA == "" {
		return access, nil
	}
	if cert == "" {
		return access, errors.New("GOCONSOLE_TLS_CERT is not set, and the other TLS settings need it")
	}
	pair, err := secret.Certificate(cert, key)
	access.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13}
	if err == nil && clientCA != "" {
		access.TLS.ClientAuth = tls.RequireAndVerifyClientCert
		access.TLS.ClientCAs, err = secret.Authorities(clientCA)
	}
	return access, err
}
