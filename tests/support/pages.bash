# shellcheck shell=bash
# Follows a page of the manual in a terminal, as a reader would. Needs terminal.bash, and a prompt that ends in '[$?] ready> '.
# shellcheck disable=SC2154 # `enter` sets output

# Prints the lines of a page's `sh` blocks.
commands_on() {
  awk '/^```/ { inside = $0 == "```sh"; next } inside' "$REPO/$1"
}

# listing_on PAGE LANGUAGE: prints the page's blocks in that language.
listing_on() {
  awk -v fence="\`\`\`$2" '/^```/ { inside = $0 == fence; next } inside' "$REPO/$1"
}

# prompts_again COUNT: says yes to a question, and succeeds once there are more prompts than that.
prompts_again() {
  [[ $(screen_text) != *'[y/N]' ]] || terminal send-keys y Enter
  has_more_prompts "$1" || { sleep 0.2 && false; }
}

# obey LINE: types it, agrees to its questions, and expects the status 0. `output` is what appeared meanwhile.
obey() {
  PATIENCE=1500 enter "$1" prompts_again || return
  printf '$ %s\n%s\n' "$1" "$output"
  [[ $output == *'[0] ready>' ]] || fail "it failed: $1"
}

# follow PAGE [FUNCTION]: obeys each of its commands, and calls the function with that command afterwards.
follow() {
  local line lines
  mapfile -t lines < <(commands_on "$1")
  ((${#lines[@]} > 0))
  for line in "${lines[@]}"; do
    obey "$line"
    "${2:-:}" "$line"
  done
}
