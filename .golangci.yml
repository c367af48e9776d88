version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    misspell:
      # Prose is in British English, but flags and APIs such as --center and
      # image/color are not, so no locale is enforced.
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      checks:
        - all
        - -ST1000 # package comments: revive checks them
        - -ST1003 # names keep the literature's spelling
        - -QF1001 # !(x > 0) is how a NaN is made to fail a check
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
  exclusions:
    rules:
      # An alias of a public type is documented where that type is defined.
      - linters: [revive]
        path: ^aliases\.go$
        text: comment on exported type
      # These types keep the names under which they were released.
      - linters: [revive]
        text: (GeometryFigures|GeometryOptions|ModelOptions) by other packages, and that stutters
      # Deferred clean-up. A file that was written is closed, and checked, explicitly.
      - linters: [errcheck]
        source: '^\s*defer .*\.(Close|Remove|RemoveAll)\('

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
