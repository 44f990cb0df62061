// Package secret loads the token and the certificates, for both ends of a connection.
// Its errors never quote them.
package secret

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/goconsole/goconsole/internal/textfile"
)

const maxToken = 4096

// Token returns the one in the named file, in GOCONSOLE_TOKEN_FILE or in
// GOCONSOLE_TOKEN, in that order, or "" if none is given.
func Token(path string) (string, error) {
	token, from := os.Getenv("GOCONSOLE_TOKEN"), "GOCONSOLE_TOKEN"
	if path = cmp.Or(path, os.Getenv("GOCONSOLE_TOKEN_FILE")); path != "" {
		text, err := textfile.Read(path, maxToken)
		if token, from = string(text), path; err != nil {
			return "", err
		}
	} else if token == "" {
		return "", nil
	}
	token = strings.TrimSpace(token)
	if token == "" || len(token) > maxToken || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold a token: one line of ASCII, up to %d bytes", from, maxToken)
	}
	return token, nil
}

// Authorities reads a PEM file of CA certificates.
func Authorities(path string) (*x509.CertPool, error) {
	pem, err := textfile.Read(path, maxPEM)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, errors.New(path + " holds no certificate in PEM form")
	}
	return pool, nil
}

const maxPEM = 4 << 20

// Certificate reads a certificate and its key, which may be in the same file.
func Certificate(certPath, keyPath string) (tls.Certificate, error) {
	if certPath == "" {
		return tls.Certificate{}, errors.New("a key was given without its certificate")
	}
	cert, certErr := textfile.Read(certPath, maxPEM)
	key, keyErr := textfile.Read(cmp.Or(keyPath, certPath), maxPEM)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return pair, fmt.Errorf("%s and its key: %w", certPath, err)
	}
	return pair, nil
}
