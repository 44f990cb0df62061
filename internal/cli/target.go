package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/secret"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/textfile"
	"github.com/goconsole/goconsole/internal/warn"
	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"
)

// targetFlags say how to reach a target, and what to ask of it.
type targetFlags struct {
	ca, cert, key, serverName, tokenFile, budget string
	headers                                      []string
	defaultBudget                                float64
	traceOn                                      kindsValue
}

func (f *targetFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&f.ca, "ca", "", "trust the authorities in this PEM `file`")
	flags.StringVar(&f.cert, "cert", "", "present the client certificate in this PEM `file`")
	flags.StringVar(&f.key, "key", "", "the `file` with its key, if that is another")
	flags.StringVar(&f.serverName, "server-name", "", "expect this `name` in the server's certificate")
	flags.StringVar(&f.tokenFile, "token-file", "", "read the token from this `file`, in place of GOCONSOLE_TOKEN")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send this `header`, as in 'Name: value', or those in @FILE")
	flags.StringVar(&f.budget, "cpu-budget", "", "the `share` of a pprof target's CPU that tracing may cost, or off (default 10%, and 3% for export)")
	flags.Var(&f.traceOn, "trace-on", "save the raw trace when one of these warnings is raised, or any")
}

func (f *targetFlags) options() (o source.Options, err error) {
	o = source.Options{Budget: cmp.Or(f.defaultBudget, budget.Default), Header: http.Header{}}
	if f.budget != "" {
		if o.Budget, err = budget.Parse(f.budget); err != nil {
			return o, fmt.Errorf("--cpu-budget: %w", err)
		}
	}
	if o.Token, err = secret.Token(f.tokenFile); err != nil {
		return o, err
	}
	for _, header := range f.headers {
		if err := addHeaders(o.Header, header); err != nil {
			return o, err
		}
	}
	if f.ca+f.cert+f.key+f.serverName == "" {
		return o, nil
	}
	o.TLS = &tls.Config{ServerName: f.serverName}
	if f.ca != "" {
		o.TLS.RootCAs, err = secret.Authorities(f.ca)
	}
	if err == nil && f.cert+f.key != "" {
		o.TLS.Certificates = make([]tls.Certificate, 1)
		o.TLS.Certificates[0], err = secret.Certificate(f.cert, f.key)
	}
	return o, err
}

func addHeaders(to http.Header, given string) error {
	if path, isFile := strings.CutPrefix(given, "@"); isFile {
		text, err := textfile.Read(path, 64<<10)
		if given = strings.TrimSpace(string(text)); err != nil {
			return err
		}
	}
	for line := range strings.Lines(given) {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return errors.New("--header: write each as 'Name: value'") // it may hold a secret, so it is not quoted
		}
		to.Add(name, value)
	}
	return nil
}

// open takes one target, or none for a local process.
func (a *app) open(ctx context.Context, args []string) (*source.Source, error) {
	if len(args) == 0 {
		return a.chooseLocal(ctx)
	}
	options, err := a.target.options()
	if err != nil {
		return nil, err
	}
	return source.Open(ctx, args[0], options)
}

// maxSavedTraces keeps a flapping warning from filling the disk.
const maxSavedTraces = 10

// traceSaver acts on --trace-on. It returns what to call with each new warning,
// and what waits for the files and says what became of them.
func (a *app) traceSaver(ctx context.Context, src *source.Source) (raised func(warn.Warning), finish func()) {
	var saved, outcomes []string
	var mu sync.Mutex
	var saving sync.WaitGroup
	raised = func(w warn.Warning) {
		key := string(w.Kind) + w.Name
		if !slices.Contains(a.target.traceOn, w.Kind) || slices.Contains(saved, key) || len(saved) == maxSavedTraces {
			return
		}
		saved = append(saved, key)
		saving.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			path := source.FileName(string(w.Kind)+"-", ".trace")
			outcome := fmt.Sprintf("saved the trace of %s in %s as %s", w.Kind, w.Name, path)
			if err := src.SaveRawTrace(context.WithoutCancel(ctx), path); err != nil {
				outcome = fmt.Sprintf("could not save the trace of %s: %v", w.Kind, err)
			}
			outcomes = append(outcomes, outcome)
		})
	}
	return raised, func() {
		saving.Wait()
		for _, outcome := range outcomes {
			tell(outcome)
		}
		outcomes = nil
	}
}
