# shellcheck shell=bash
# For a bats file whose tests type a scenario into shells, each starting from the two projects of `make_projects`.

load ../support/sandbox
load ../support/fakes
load ../support/terminal

prepare() {
  make_projects
}

teardown() {
  close_terminal
}
