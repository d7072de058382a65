# shellcheck shell=bash disable=SC2154 # bats sets output and status
# Assertions on explain. It needs sandbox.bash.

# explain ARGUMENT...: runs explain for its JSON, of a message that it must know. Sets REPORT.
explain() {
  run cudaenv explain --json "$@"
  REPORT=$output
  assert_status 0
}

# explains ID confirmed|unconfirmed [TEXT...]: that is the last report's only error or warning, with these texts in it.
# Sets FIX.
explains() {
  local faults
  faults=$(jq '[.findings[] | select(.severity != "note")]' <<<"$REPORT")
  output=$(jq -r '.[] | .id + (if .confirmed then " confirmed" else " unconfirmed" end)' <<<"$faults")
  [[ $output == "$1 $2" ]] || fail "expected $1, $2, in: $REPORT" || return
  FIX=$(jq -r '.[].fix' <<<"$faults")
  [[ -n $FIX ]] || fail "it has no fix: $REPORT" || return
  output=$(jq -r '.[] | .summary, .evidence[], "fix: " + .fix' <<<"$faults")
  assert_output_has "${@:3}"
}

# Pastes the fix of the last `explains` into this shell.
apply_fix() {
  eval "$(cudaenv init bash)"
  eval "$FIX"
}
