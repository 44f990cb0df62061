version: "2"
run:
  tests: true
  build-tags: [instrumented, callbacks, exporting, peer, tokio]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # The subject's purpose is to have faults, such as loops that spin.
      - path: internal/testkit/subject/
        text: "empty-block|SA5002|SA5004|SA2001"
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
