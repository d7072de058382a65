# shellcheck shell=bash
# shellcheck disable=SC2153,SC2154 # each kind's file sets the variables
# Runs one test for each kind of component that has a file in tests/kinds. Such a file sets:
#   TITLE, LIBRARY, HEADER, MACROS   its name, its main library, and the header and macros that state its version
#   OLD, NEW                         two releases with one soname
#   ROOTS                            the variables that must name its root
#   WHEEL, WHEEL_FOLDER              its wheel for CUDA 12; WHEEL_IS_FLAT if that has no lib folder and no headers
#   MANIFEST_NAME                    if NVIDIA's redistributables have it
#   SYSTEM_LIB, SYSTEM_INCLUDE       the subfolders that its debs and rpms use, if any
#   FAKE_CODE                        C for its version function, given MAJOR, MINOR, PATCH, PACKED, VERSION and CUDA
#   REAL_WHEEL, REAL_CONDA           a real wheel for CUDA 12, and a version on conda-forge if it is there
#   REAL_HEADERS                     what a program includes, if that wheel has headers
#   ON_GPU                           words of its stage in `verify --full`, if the probe has an operation for it

tested_kinds() {
  basename -s .bash "$REPO"/tests/kinds/*.bash
}

# for_each_kind FUNCTION: runs it in a sandbox of its own, with KIND and that kind's variables set.
for_each_kind() {
  local KIND
  for KIND in ${KINDS:-$(tested_kinds)}; do
    echo "--- $KIND"
    (
      # shellcheck source=/dev/null
      source "$REPO/tests/kinds/$KIND.bash"
      mkdir "$BATS_TEST_TMPDIR/$KIND"
      "${ENTER:-enter_sandbox}" "$BATS_TEST_TMPDIR/$KIND"
      "$1"
    )
  done
}

# make_component ROOT VERSION CUDA [LIB [INCLUDE]]: a stand-in for the present kind, built for CUDA 12.4, say.
make_component() {
  local version=$2 cuda=$3 lib=$1/${4:-lib} header=$1/${5:-include}/$HEADER major minor patch
  IFS=. read -r major minor patch <<<"$version"
  mkdir -p "$lib" "${header%/*}"
  cc -shared -fPIC -x c - "-Wl,-soname,$LIBRARY.so.$major" -o "$lib/$LIBRARY.so.$version" \
    -DMAJOR="$major" -DMINOR="$minor" -DPATCH="$patch" -DPACKED=$((major * 10000 + minor * 100 + patch)) \
    -DVERSION="\"$version\"" -DCUDA="\"$cuda\"" <<<"$FAKE_CODE
const char compiler[] = \"Cuda compilation tools, release $cuda\";"
  ln -sf "$LIBRARY.so.$version" "$lib/$LIBRARY.so.$major"
  ln -sf "$LIBRARY.so.$major" "$lib/$LIBRARY.so"
  printf '#define %s %s\n' "${MACROS[0]}" "$major" "${MACROS[1]}" "$minor" "${MACROS[2]}" "$patch" >"$header"
}

# make_component_wheel SITE VERSION: as pip leaves its wheel for CUDA 12, with the library under its soname alone.
make_component_wheel() {
  local root=$1/$WHEEL_FOLDER lib=lib
  [[ -z ${WHEEL_IS_FLAT-} ]] || lib=.
  make_component "$root" "$2" 12.4 "$lib"
  [[ -z ${WHEEL_IS_FLAT-} ]] || rm -r "$root/include"
  find "$root" -type l -name "$LIBRARY.so*" -delete
  mv "$root/$lib/$LIBRARY.so.$2" "$root/$lib/$LIBRARY.so.${2%%.*}"
  mkdir -p "$1/$WHEEL-$2.dist-info"
  echo "Name: $WHEEL" >"$1/$WHEEL-$2.dist-info/METADATA"
}

# Prints "NAME ROOT" for each registered copy of the present kind.
listed_copies() {
  cudaenv list --json | jq -r --arg kind "$KIND" '.components[] | select(.kind == $kind) | "\(.name) \(.root)"' | sort
}

# Prints the real file that the loader gives a program in the selection for the present kind's soname.
loaded_file() {
  local soname=$LIBRARY.so.${OLD%%.*}
  realpath "$(cudaenv exec "$@" -- env LD_PRELOAD="$soname" LD_TRACE_LOADED_OBJECTS=1 true | awk -v name="$soname" '$1 == name { print $3 }')"
}
