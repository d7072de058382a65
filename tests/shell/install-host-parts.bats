#!/usr/bin/env bats
# `install --with compat` from a mirror, and what `install --with gcc` decides before it asks conda.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

load ../support/sandbox
load ../support/installs
load ../support/fit

setup_file() {
  local -x MIRROR=$BATS_FILE_TMPDIR/mirror T=$BATS_FILE_TMPDIR
  mirror_toolkit 12.4.1 12.4.127
  mirror_toolkit 13.0.2 13.0.96
  mirror_toolkit 13.2.0 13.2.51
  mirror_compat 13.0.2 580.95.05 535,550,565,570,575
  mirror_compat 13.1.1 590.48.01 535,550,570,575,580
  mirror_compat 13.2.0 595.45.04 535,570,580,590
}

setup() {
  enter_with_mirror
  A100='NVIDIA A100-SXM4-40GB'
}

fetched() {
  find "$ROOT"/{compat,gcc} -mindepth 1 -maxdepth 1 -printf '%f\n' 2>/dev/null | sort | xargs
}

compat_in_use() {
  CUDAENV_VERSION=$1 cudaenv current --json | jq -r '.fit.compat // "none" | split("/")[-1]'
}

@test "of a whole driver's archive only the compat libraries are taken, with their links, and the node uses them" {
  make_node "$SYS" 550.54.15 "$A100"
  run cudaenv install 13.0 --with compat --yes
  assert_status 0
  assert_output_has 'nvidia-license' 'compat-13.0-580.95.05 is now installed'
  assert_output_lacks 'without headers'
  assert_equal "$(cd "$ROOT/compat/compat-13.0-580.95.05" && echo *.so* licenses/*)" "libcuda.so libcuda.so.1 \
libcuda.so.580.95.05 libnvidia-gpucomp.so.580.95.05 libnvidia-ptxjitcompiler.so.1 libnvidia-ptxjitcompiler.so.580.95.05 \
licenses/LICENSE"
  assert_equal "$(compat_in_use 13.0)" compat-13.0-580.95.05
  CUDAENV_MIRROR=file:///nowhere run cudaenv install 13.0 --with compat
  assert_status 0
  assert_output_has 'compat library 13.0 is already installed'
}

@test "the driver's branch decides which one is fetched" {
  make_node "$SYS" 550.54.15 "$A100"
  cudaenv install 13.2 --with compat --yes
  assert_equal "$(fetched) $(compat_in_use 13.2)" 'compat-13.1-590.48.01 compat-13.1-590.48.01'
  make_node "$SYS" 570.86.10 "$A100"
  cudaenv install 13.2 --with compat --yes
  assert_equal "$(compat_in_use 13.2)" compat-13.2-595.45.04
}

@test "the next that serves is taken where a mirror lacks the best" {
  make_node "$SYS" 535.104.05 "$A100"
  cudaenv install 12.4 --with compat --yes
  assert_equal "$(compat_in_use 12.4)" compat-13.0-580.95.05
}

@test "from CUDA 13.4 on it comes from the driver's own manifests" {
  mirror_toolkit 13.4.2 13.4.92
  mirror_compat 13.4.2 615.71.10 580,595
  make_node "$SYS" 580.95.05 "$A100"
  cudaenv install 13.4 --with compat --yes
  assert_equal "$(compat_in_use 13.4)" compat-13.4-615.71.10
}

@test "a login node fetches the one of the toolkit's series, for the other nodes" {
  run cudaenv install 13.2 --with compat --yes
  assert_output_has 'this host has no driver' 'each node decides'
  assert_equal "$(fetched) $(compat_in_use 13.2)" 'compat-13.2-595.45.04 none'
  make_node "$SYS" 595.45.04 "$A100"
  run cudaenv install 13.0 --with compat --yes
  assert_output_has 'is new enough' 'each node decides' 'compat-13.0-580.95.05 is now installed'
}

@test "a GeForce gets none, and the older build that is advised runs on its driver" {
  make_node "$SYS" 550.54.15 'NVIDIA GeForce RTX 4090'
  run cudaenv install 13.0 --with compat --yes
  assert_refused 'cannot be used here' 'GeForce RTX 4090' 'older build'
  run_printed_command
  assert_status 0
  assert_equal "$(registered)" 12.4.1
  run cudaenv install 12.4 --with compat
  assert_status 0
  assert_output_has 'no compat library is fetched'
  assert_equal "$(fetched)" ''
}

@test "a branch that none lists gets none, unless one is named for other nodes" {
  make_node "$SYS" 545.23.08 "$A100"
  run cudaenv install 13.2 --with compat --yes
  assert_refused 'does not run on driver 545' "run 'cudaenv install 12.3'"
  run cudaenv install 13.2 --with compat=13.1 --yes
  assert_output_has 'will not be used on this host'
  assert_equal "$(fetched) $(compat_in_use 13.2)" 'compat-13.1-590.48.01 none'
  run cudaenv install 13.2 --with compat=595 --yes
  assert_status 1
  assert_output_has 'no compat library is known for CUDA 595' 'by the CUDA that it supports'
}

@test "a pin's compat line is fetched, but not where it is off or cannot be used" {
  printf '13.0\ncompat latest\n' >.cudaversion
  make_node "$SYS" 550.54.15 'NVIDIA GeForce RTX 4090'
  run cudaenv install --yes
  assert_status 0
  assert_output_has 'cannot be used here' '13.0.2 is now installed'
  make_node "$SYS" 550.54.15 "$A100"
  echo 'compat = "off"' >"$ROOT/config.toml"
  cudaenv install --yes
  rm "$ROOT/config.toml"
  printf '13.0\ncompat off\n' >.cudaversion
  cudaenv install --yes
  assert_equal "$(fetched)" ''
  printf '13.0\ncompat latest\n' >.cudaversion
  cudaenv install --yes
  assert_equal "$(fetched)" compat-13.0-580.95.05
}

@test "it is chosen for the wheels of the Python environment, where those are newer than the toolkit" {
  make_node "$SYS" 550.54.15 "$A100"
  make_packages "$T/venv" 1
  mkdir "$T/venv/lib/python3.11/site-packages/nvidia_cuda_runtime-13.0.96.dist-info"
  export VIRTUAL_ENV=$T/venv
  cudaenv install 12.4 --with compat --yes
  assert_equal "$(compat_in_use 12.4)" compat-13.0-580.95.05
}

@test "an archive that holds another library than its manifest says is refused" {
  noted_compat "$T/other/compat" 595.45.04 13.1 535
  mirror_add cuda 13.2.0 cuda_compat 595.45.04 "$T/other" 13.2
  run cudaenv install 13.2 --with compat --yes
  assert_refused 'turned out to hold the one for CUDA 13.1'
  assert_equal "$(fetched)" ''
}

@test "a damaged compat library is repaired, and uninstall ends its use" {
  make_node "$SYS" 570.86.10 "$A100"
  cudaenv install 13.2 --with compat --yes
  folder=$ROOT/compat/compat-13.2-595.45.04
  sha256sum "$folder"/lib*.04 >sums
  truncate -s 100 "$folder/libcuda.so.595.45.04"
  rm "$folder"/libnvidia-ptx*.04
  run cudaenv install 13.2 --with compat --yes
  assert_output_has 'is damaged' 'compat-13.2-595.45.04 is now installed'
  sha256sum -c sums
  cudaenv uninstall compat-13.2
  assert_equal "$(fetched)$(compat_in_use 13.2)" none
}

@test "--list says which compat libraries serve this host, and which is installed" {
  make_node "$SYS" 550.54.15 "$A100"
  cudaenv install 13.0 --with compat --yes
  assert_equal "$(cudaenv install --list 13.0 --with compat --json |
    jq -r '.components[] | select(.kind == "compat" and .version < "13.3") | "\(.version) \(.installed) \(.status)"')" \
    $'13.2 false it does not run on driver 550\n13.1 false serves this host\n13.0 true serves this host'
}

@test "pip has no compat library, and the command that it names gets one" {
  cudaenv install 13.2 --yes
  run cudaenv install 13.2 --with compat --from pip --yes
  assert_status 1
  assert_output_has "a compat library cannot be had from NVIDIA's wheels" "--with compat --from conda"
  echo 'source = ["pip", "conda"]' >"$ROOT/config.toml"
  run cudaenv install 13.2 --with compat --yes
  assert_status 1
  run_printed_command
  assert_equal "$(fetched)" compat-13.2-595.45.04
}

@test "no gcc is fetched where one fits, whether or not it is the usual one" {
  usual_gcc 13
  run cudaenv install 12.4 --with gcc --yes
  assert_status 0
  assert_output_has "gcc 13 ($T/usual-13/g++) fits CUDA 12.4" '12.4.1 is now installed'
  usual_gcc 14
  fake_gcc "$SYS/usr/bin" 12 -12
  run cudaenv install 12.4 --with gcc
  assert_status 0
  assert_output_has "gcc 12 ($SYS/usr/bin/g++-12) fits CUDA 12.4"
}

@test "a gcc that is too new, or that there is no conda to fetch, stops the whole install" {
  usual_gcc 14
  run cudaenv install 12.4 --with gcc=14 --yes
  assert_refused 'nvcc 12.4 takes gcc up to 13, not gcc 14'
  MAMBA_EXE='' run cudaenv install 12.4 --with gcc --yes
  assert_refused 'gcc comes from conda-forge' "your distribution's g++-13"
  fake_gcc "$SYS/usr/bin" 13 -13
  cudaenv install 12.4 --with gcc --yes
}

@test "gcc and compat in the toolkit's place are answered with the command that installs them" {
  cudaenv install 13.2 --yes
  run cudaenv install compat
  assert_output_has "run 'cudaenv install 13.2 --with compat'"
  run_printed_command
  assert_equal "$(fetched)" compat-13.2-595.45.04
  run cudaenv install gcc-11
  assert_output_has "run 'cudaenv install 13.2 --with gcc=11'"
}
