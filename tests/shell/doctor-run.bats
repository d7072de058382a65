#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # scripts for other shells; each test has its own environment
# `doctor --run` with the real loader.

load ../support/sandbox
load ../support/fakes
load ../support/doctor

setup() {
  enter_sandbox
}

# trace COMMAND...: sets REPORT, and leaves the command's status.
trace() {
  run cudaenv doctor --run --json -- "$@"
  REPORT=${output##*$'\n'}
}

# reports ID SEVERITY TEXT...: as `finds`, but the status is the command's.
reports() {
  local status=3
  finds "$@"
}

is_quiet() {
  assert_equal "$(jq -c '[.findings[] | select(.severity != "note")]' <<<"$REPORT")" '[]'
}

# cured COMMAND...: after the last fix it succeeds, and there is nothing to report.
cured() {
  eval "$(cudaenv init bash)"
  eval "$FIX"
  trace "$@"
  assert_status 0 && is_quiet
}

# opener FILE [FLAG...]: a program that opens its arguments. It fails if it cannot open the last.
opener() {
  build_c "$1" 'void *dlopen(const char *, int);
int main(int n, char **a) { void *h = 0; while (*++a) h = dlopen(*a, 2); return !h; }' -ldl "${@:2}"
}

# The real loader knows nothing of the sysroot.
skip_if_machine_has() {
  ! PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -qE "$1" || skip "this machine's own loader finds $1"
}

# user_of FILE SYMBOL [FLAG...]: a program that calls it.
user_of() {
  build_c "$1" "int $2(); int main() { return $2(); }" "${@:3}"
}

@test "the command keeps its input, output, words and status, and no log is left" {
  local status=0
  printf 'a\0b' | cudaenv doctor --run -- sh -c 'cat; printf %s "$1" "$2"; echo own >&2; exit 7' sh --json '' >out 2>err || status=$?
  assert_equal "$status" 7
  cmp out <(printf 'a\0b--json')
  assert_equal "$(head -n 1 err)" own
  output=$(<err)
  assert_output_has "sh exited with status 7" "no sure cause of the failure" "cudaenv explain" "clear their environment"
  assert_equal "$(ls -A "$TMPDIR")" ''
  cudaenv doctor --run --json -- true >out 2>err
  [[ ! -s out ]]
  assert_equal "$(tail -n 1 err | jq -c '[.status, .signal, .traced, .findings]')" '[0,null,true,[]]'
}

@test "its signals are as they were, and it ends by the same signal" {
  assert_equal "$(cudaenv doctor --run -- grep -E '^Sig(Blk|Ign)' /proc/self/status 2>/dev/null)" "$(grep -E '^Sig(Blk|Ign)' /proc/self/status)"
  run python3 -c 'import subprocess
print(subprocess.run(["cudaenv", "doctor", "--run", "--", "sh", "-c", "kill -SEGV $$"]).returncode)'
  assert_output_has "Segmentation fault" $'\n-11'
  assert_equal "$(ls -A "$TMPDIR")" ''
}

@test "Ctrl-C reaches the command once, a signal to cudaenv is passed on, and the report follows" {
  cat >waits.py <<'END'
import os, signal, sys
wanted = {signal.SIGINT, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
while True:
    print("ready", os.isatty(0), os.isatty(1), flush=True)
    got = signal.sigwait(wanted)
    print("got", got.name, flush=True)
    if got == signal.SIGTERM:
        sys.exit(5)
END
  run python3 -c 'import os, pty, signal
pid, fd = pty.fork()
if pid == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp("cudaenv", ["cudaenv", "doctor", "--run", "--", "python3", "waits.py"])
seen = b""
def until(text, count=1):
    global seen
    while seen.count(text) < count:
        seen += os.read(fd, 4096)
until(b"ready True True")
os.write(fd, b"\x03")
until(b"ready", 2)
os.kill(pid, signal.SIGTERM)
until(b"cudaenv explain")
print(seen.count(b"got SIGINT"), seen.count(b"got SIGTERM"), os.waitpid(pid, 0)[1] >> 8)'
  assert_equal "$output" "1 1 5"
}

@test "a command that cannot start gives a shell's status" {
  bats_require_minimum_version 1.5.0
  run -127 cudaenv doctor --run -- no-such-program
  assert_output_has "no-such-program: command not found"
  touch plain
  run -126 cudaenv doctor --run -- ./plain
  run -2 cudaenv doctor --run
  assert_output_has "doctor --run -- COMMAND"
}

@test "what cannot be traced is said, and a user's LD_DEBUG does not reach the output" {
  build_c static 'int main() {}' -static
  run cudaenv doctor --run -- ./static
  assert_output_has "./static itself could not be traced"
  LD_DEBUG=libs run cudaenv doctor --run -- true
  assert_output_has "your own LD_DEBUG was replaced"
}

@test "a process that is left running keeps a clean output, and its log goes when it ends" {
  mkfifo go result
  cudaenv doctor --run -- sh -c '(read -r _ <go; /bin/echo late >result) >/dev/null 2>&1 3>&- &' 2>err 3>&-
  grep -q "left processes running" err
  echo >go
  assert_equal "$(cat result)" late
  timeout 60 sh -c 'while [ -n "$(ls -A "$TMPDIR")" ]; do sleep 0.1; done'
}

@test "a library that a child cannot find is named, and the fix cures it" {
  skip_if_machine_has 'libcudart.so.12'
  full_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  build_c app 'int main() {}' "$SYS/usr/local/cuda-12.4/lib64/libcudart.so.12"
  trace sh -c './app || exit 9'
  assert_status 9
  reports library-unreachable error "app cannot load libcudart.so.12" "cuda-12.4"
  cured sh -c './app || exit 9'
  run cudaenv doctor --run -- ./app
  assert_output_has "loaded these CUDA libraries" "cuda-12.4/targets/" "    libcudart.so.12" "No problems found."
}

@test "a name that is only made at run time is an error where it ends the program" {
  skip_if_machine_has 'libcublas.so.1[01]'
  full_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  opener app
  trace ./app libcublas.so.11 libcublas.so.10
  reports library-unreachable error "cannot load libcublas.so.11"
  assert_equal "$(jq '[.findings[] | select(.severity == "error")] | length' <<<"$REPORT")" 1
  cured ./app libcublas.so.11
}

@test "looking for other versions and for optional libraries is no fault, even if the command fails" {
  skip_if_machine_has 'libcufft.so.10|libnvinfer.so.8|libcudart.so.11'
  full_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  library "$T/lib/libcudart.so.12"
  opener app
  export LD_LIBRARY_PATH=$T/lib
  trace ./app libcudart.so.99 libcudart.so.11.0 libcufft.so.10 libnvinfer.so.8 libcudart.so.12
  assert_status 0
  is_quiet
  assert_equal "$(jq -c .not_found <<<"$REPORT")" '["libcufft.so.10","libnvinfer.so.8"]'
  trace ./app libcudart.so.12 libcudart.so.11.0 libcupti.so.11.8 libnvinfer.so.8 libother.so
  assert_status 1
  is_quiet
}

@test "a plug-in that fails while the program goes on is a warning, and no fault if it loads later" {
  skip_if_machine_has 'libcublas.so.12'
  full_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  local cublas=$SYS/usr/local/cuda-12.4/lib64/libcublas.so.12
  library "$PWD/plugin.so" '' "$cublas"
  opener app
  trace ./app ./plugin.so "$cublas" ./plugin.so
  is_quiet
  trace ./app ./plugin.so libm.so.6
  assert_status 0
  reports library-unreachable warning "plugin.so -> libcublas.so.12" "went on without it"
  cured ./app ./plugin.so
}

@test "an undefined symbol names the copy that won, at the start and in a late call" {
  library "$T/own/libcublas.so.12" 'int cublasNew() { return 0; }'
  library "$T/old/libcublas.so.12"
  for binding in now lazy; do
    user_of app cublasNew "$T/own/libcublas.so.12" "-Wl,-z,$binding,--enable-new-dtags,-rpath,$T/own"
    export LD_LIBRARY_PATH=$T/old
    trace sh -c './app || exit 1'
    reports symbol-missing error cublasNew "$T/old/libcublas.so.12 wins through LD_LIBRARY_PATH" "it shadows $T/own/"
    cured ./app
  done
}

@test "a missing symbol version is named" {
  for version in 1 2; do
    echo "V$version { global: *; };" >"v$version"
    library "$T/$version/libcublas.so.12" 'int cublasNew() { return 0; }' "-Wl,--version-script=v$version"
  done
  user_of app cublasNew "$T/2/libcublas.so.12" "-Wl,--enable-new-dtags,-rpath,$T/2"
  export LD_LIBRARY_PATH=$T/1
  trace ./app
  reports symbol-missing error "cublasNew@V2" "$T/1/libcublas.so.12 wins"
  cured ./app
}

@test "a dlsym in vain is no fault, and an extension's undefined symbol is" {
  library "$T/lib/libcudart.so.12"
  build_c asks 'void *dlsym(void *, const char *); int main() { _exit(!dlsym(0, "cudaNew")); }' -ldl "$T/lib/libcudart.so.12" "-Wl,-rpath,$T/lib"
  trace ./asks
  assert_status 1
  is_quiet
  library "$PWD/extension.so" 'int gone(); int f() { return gone(); }'
  opener app
  trace ./app ./extension.so
  reports symbol-missing error "extension.so needs gone"
}

@test "a library in the program's way is named with its variable and the copy that it shadows" {
  fake_versioned "$T/own" libcublas.so.12 12.4.5
  fake_versioned "$T/stray" libcublas.so.12 12.1.0
  build_c app 'int main() {}' "$T/own/libcublas.so.12" "-Wl,--enable-new-dtags,-rpath,$T/own"
  export LD_LIBRARY_PATH=$T/stray
  trace ./app
  reports library-from-other-toolkit warning "from $T/stray" "wins through LD_LIBRARY_PATH" "it shadows $T/own/libcublas.so.12"
  cured ./app
  export LD_PRELOAD=$T/stray/libcublas.so.12
  trace ./app
  reports library-from-other-toolkit warning "wins through LD_PRELOAD"
  cured ./app
}

@test "where the command sets the variable itself, the fix is not for this shell" {
  fake_versioned "$T/own" libcublas.so.12 12.4.5
  fake_versioned "$T/stray" libcublas.so.12 12.1.0
  build_c app 'int main() {}' "$T/own/libcublas.so.12" "-Wl,--enable-new-dtags,-rpath,$T/own"
  trace env "LD_LIBRARY_PATH=$T/stray" ./app
  reports library-from-other-toolkit warning "wins through LD_LIBRARY_PATH" "the command sets LD_LIBRARY_PATH itself: put $T/own first"
  trace env "LD_PRELOAD=$T/stray/libcublas.so.12" ./app
  reports library-from-other-toolkit warning "the command sets LD_PRELOAD itself"
}

@test "a library that wins over the selection's is named" {
  full_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  fake_versioned "$T/stray" libcudart.so.12 12.1.105
  opener app
  echo 12.4 >.cudaversion
  eval "$(cudaenv env)"
  LD_LIBRARY_PATH=$T/stray:$LD_LIBRARY_PATH
  trace ./app libcudart.so.12
  reports library-from-other-toolkit warning "in place of the selection's"
  cured ./app libcudart.so.12
}

@test "a mixed cuDNN is one finding" {
  make_cudnn "$T/whole" 9.1.0 12.4
  fake_versioned "$T/half" libcudnn_graph.so.9 9.8.0
  opener app
  export LD_LIBRARY_PATH=$T/half:$T/whole/lib64
  trace ./app libcudnn.so.9 libcudnn_graph.so.9
  reports cudnn-mixed error "$T/half/libcudnn_graph.so.9"
  assert_equal "$(jq '.findings | length' <<<"$REPORT")" 1
  cured ./app libcudnn.so.9 libcudnn_graph.so.9
}

@test "a stub in the driver's place is named" {
  make_driver 550.54.14 12.4
  fake_library "$T/stubs/libcuda.so.1" libcuda.so.1
  opener app
  export LD_LIBRARY_PATH=$T/stubs:$DRIVER
  trace ./app libcuda.so.1
  reports driver-stub error "$T/stubs/libcuda.so.1"
  cured ./app libcuda.so.1
}

@test "a file that is no library is named" {
  library "$T/good/libcublas.so.12"
  mkdir "$T/bad" && echo text >"$T/bad/libcublas.so.12"
  opener app
  export LD_LIBRARY_PATH=$T/bad:$T/good
  trace ./app libcublas.so.12
  reports library-damaged error "$T/bad/libcublas.so.12"
  cured ./app libcublas.so.12
}

@test "two copies in one process are a warning, and two majors are one only after a failure" {
  library "$T/a/libcudart.so.12"
  library "$T/b/libcudart.so.12"
  library "$T/b/libcudart.so.13"
  opener app
  export LD_LIBRARY_PATH=$T/a
  trace ./app libcudart.so.12 "$T/b/libcudart.so.12"
  reports process-two-copies warning "two copies of libcudart.so.12"
  cured ./app libcudart.so.12 "$T/b/libcudart.so.12"
  trace ./app libcudart.so.12 libcudart.so.13
  reports process-two-copies note "both CUDA 12 and CUDA 13"
  trace ./app libcudart.so.12 libcudart.so.13 libother.so
  reports process-two-copies warning "both CUDA 12 and CUDA 13"
}

@test "a copy that a package bundles under another name is no finding" {
  library "$T/own/libcudart.so.12"
  fake_library "$T/bundled/libcudart.faf08d9a.so.12" libcudart.so.12
  opener app "-Wl,--disable-new-dtags,-rpath,$T/own:$T/bundled"
  trace ./app libcudart.so.12 libcudart.faf08d9a.so.12
  assert_status 0
  assert_equal "$(jq -c .findings <<<"$REPORT")" '[]'
}

@test "a script's own descriptors get none of the trace" {
  printf '#!/bin/bash\nexec 3>&1 9>data\necho row >&9\n/bin/echo hi\n' >script
  chmod +x script
  assert_equal "$(cudaenv doctor --run -- ./script 2>/dev/null 3>&- 4>&-)" hi
  assert_equal "$(<data)" row
}
