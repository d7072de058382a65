#!/usr/bin/env bats
# What every kind of component can do. tests/kinds has what differs between them.
# shellcheck disable=SC2016,SC2153,SC2317 # quoted lines are for an inner shell; the kinds set variables; checks run by name

load ../support/sandbox
load ../support/fakes
load ../support/mirror
load ../support/kinds

# A toolkit, and the old and the new release for it under /opt.
make_machine() {
  CUDA=$SYS/usr/local/cuda-12.4
  make_toolkit "$CUDA" 12.4.127
  make_component "$SYS/opt/$KIND-old" "$OLD" 12.4
  make_component "$SYS/opt/$KIND-new" "$NEW" 12.4
}

@test "every kind but cuDNN, gcc and compat, which have tests of their own, has a file in tests/kinds" {
  enter_sandbox
  assert_equal "$(cudaenv complete -- use --with '' | grep -vxE 'cudnn|gcc|compat')" "$(tested_kinds)"
}

@test "scan finds it wherever it ships" {
  check() {
    local triplet=$HOSTTYPE-linux-gnu root roots=()
    make_component "$SYS/usr" "$OLD" 12.4 "lib/$triplet/${SYSTEM_LIB-}" "include/${SYSTEM_INCLUDE:-$triplet}"
    make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
    make_component "$SYS/usr/local/cuda-12.4" "$OLD" 12.4 lib64
    roots=("$SYS/usr/local" "$SYS/opt/$TITLE-$OLD" "$T/env" "$T/named" "$T/on-path" "$T/apps/$KIND/$OLD"
      "$HOME/.local/easybuild/software/$TITLE/$OLD-CUDA-12.4.0" "$HOME/spack/opt/spack/linux/$KIND-$OLD-abc"
      "$SYS/opt/nvidia/hpc_sdk/Linux_$HOSTTYPE/24.5/comm_libs/12.4/$KIND")
    for root in "${roots[@]}"; do make_component "$root" "$OLD" 12.4; done
    mkdir -p "$T/env/conda-meta" "$HOME/.conda" "$ROOT"
    echo "$T/env" >"$HOME/.conda/environments.txt"
    echo "search = ['$T/apps']" >"$ROOT/config.toml"
    env "${ROOTS[0]}=$T/named" LD_LIBRARY_PATH="$T/on-path/lib" cudaenv scan
    assert_equal "$(listed_copies | cut -d ' ' -f 2 | sort)" "$(printf '%s\n' "${roots[@]}" "$SYS"/usr{,/local/cuda-12.4} | sort)"
    assert_equal "$(cudaenv list --json | jq -c '[.components[] | [.kind, .version, .cuda_major]] | unique')" "[[\"$KIND\",\"$OLD\",12]]"
    # The system's headers are found too, wherever its packages put them.
    [[ -f $(cudaenv prefix 12.4 --with "$KIND=$(listed_copies | awk -v root="$SYS/usr" '$2 == root { print $1 }')")/include/$HEADER ]]
  }
  for_each_kind check
}

@test "add takes its wheel from a Python environment, and an upgrade in place is noticed" {
  check() {
    local site=$T/venv/lib/python3.12/site-packages
    make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
    make_component_wheel "$site" "$OLD"
    cudaenv add "$T/venv"
    assert_equal "$(listed_copies)" "$KIND-$OLD-cuda12 $site/$WHEEL_FOLDER"
    [[ -f $(cudaenv prefix 12.4 --with "$KIND")/lib64/$LIBRARY.so ]]
    rm -r "$site"
    make_component_wheel "$site" "$NEW"
    run cudaenv prefix 12.4 --with "$KIND=$OLD"
    assert_status 1
    assert_output_has "installed for CUDA 12.4: $NEW"
  }
  for_each_kind check
}

@test "a pin line gives just that copy: to the loader, to a compiler and in its root variables" {
  check() {
    local view name
    make_machine
    make_component "$CUDA" "$NEW" 12.4 lib64
    cudaenv local 12.4 --with "$KIND=${OLD%.*}"
    assert_equal "$(<.cudaversion)" $'12.4\n'"$KIND ${OLD%.*}"
    assert_equal "$(loaded_file)" "$SYS/opt/$KIND-old/lib/$LIBRARY.so.$OLD"
    view=$(cudaenv prefix)
    assert_equal "$(cd "$view/lib64" && realpath "$LIBRARY"* | sort -u)" "$SYS/opt/$KIND-old/lib/$LIBRARY.so.$OLD"
    assert_equal "$(cc -E -P -I "$view/include" -include "$HEADER" - <<<"${MACROS[*]}" | xargs)" "${OLD//./ }"
    cc -x c - -L "$view/lib64" "-l${LIBRARY#lib}" <<<'int main() {}'
    for name in "${ROOTS[@]}"; do assert_equal "$(cudaenv exec printenv "$name")" "$view"; done
    assert_equal "$(cudaenv prompt)" "cuda:12.4+$KIND${OLD%.*}"
    assert_equal "$(cudaenv current --json | jq -c .components)" \
      "[{\"kind\":\"$KIND\",\"name\":\"$KIND-$OLD-cuda12\",\"version\":\"$OLD\",\"root\":\"$SYS/opt/$KIND-old\",\"cuda_major\":12}]"
    assert_equal "$(cudaenv list --json | jq -r '.components[] | select(.active) | .version')" "$OLD"
    assert_equal "$(env "CUDAENV_${KIND^^}=$NEW" cudaenv current --json | jq -r '.components[].version')" "$NEW"
    assert_equal "$(find "$(cudaenv prefix --with "$KIND=none")/" -name "$LIBRARY*" -o -name "${HEADER%%/*}")" ''
  }
  for_each_kind check
}

@test "other copies are set aside while it is named, and left alone while it is not" {
  check() {
    local show='echo "$LD_LIBRARY_PATH ${'${ROOTS[0]}'-unset}"' theirs=$SYS/opt/$KIND-new
    make_machine
    export LD_LIBRARY_PATH=$theirs/lib "${ROOTS[0]}=$theirs"
    assert_equal "$(cudaenv exec 12.4 -- sh -c "$show")" "$CUDA/lib64:$theirs/lib $theirs"
    assert_equal "$(cudaenv exec 12.4 --with "$KIND=none" -- sh -c "$show")" "$CUDA/lib64 unset"
    assert_equal "$(loaded_file 12.4 --with "$KIND=$OLD")" "$SYS/opt/$KIND-old/lib/$LIBRARY.so.$OLD"
    assert_equal "$(cudaenv exec 12.4 --with "$KIND=$OLD" -- cudaenv exec system -- sh -c "$show")" "$theirs/lib $theirs"
  }
  for_each_kind check
}

@test "an activated wheel's copy wins under libs auto" {
  check() {
    local site=$T/venv/lib/python3.12/site-packages
    make_machine
    make_component_wheel "$site" "$NEW"
    export VIRTUAL_ENV=$T/venv
    printf '12.4\n%s %s\n' "$KIND" "$OLD" >.cudaversion
    [[ $(loaded_file) == "$site/$WHEEL_FOLDER"/* ]]
    run cudaenv exec printenv "${ROOTS[0]}"
    assert_output_has "the wheel's $TITLE $NEW takes the place of"
    [[ $(realpath -e "${lines[-1]}/lib64/$LIBRARY.so") == "$site/$WHEEL_FOLDER"/* ]]
    [[ -n ${WHEEL_IS_FLAT-} || $(realpath -e "${lines[-1]}/include/$HEADER") == "$site"/* ]]
    assert_equal "$(cudaenv exec printenv CMAKE_PREFIX_PATH 2>/dev/null)" "${lines[-1]}"
    assert_equal "$(loaded_file --libs toolkit)" "$SYS/opt/$KIND-old/lib/$LIBRARY.so.$OLD"
  }
  for_each_kind check
}

@test "a build for another CUDA is refused, naming one that fits" {
  check() {
    make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
    make_component "$SYS/opt/$KIND-old" "$OLD" 12.4
    make_component "$SYS/opt/$KIND-new" "$NEW" 13.0
    run cudaenv local 12.4 --with "$KIND=$NEW"
    assert_status 1
    assert_output_has "$TITLE $NEW is built for CUDA 13, not 12.4" "installed for CUDA 12.4: $OLD"
    [[ ! -e .cudaversion ]]
    cudaenv local 12.4 --with "$KIND"
    assert_equal "$(cudaenv local | xargs)" "12.4 $KIND ${OLD%.*}"
  }
  for_each_kind check
}

@test "a switch loads it, and fails on a copy that is another release, damaged or shadowed" {
  check() {
    local file=$SYS/opt/$KIND-old/lib/$LIBRARY.so.$OLD other=$SYS/opt/$KIND-new/lib/$LIBRARY.so.$NEW
    make_machine
    unset CUDAENV_VERIFY
    run cudaenv local 12.4 --with "$KIND=$OLD"
    assert_output_has "runtime 12.4, $TITLE $OLD" "loaded: "
    LD_PRELOAD=$other run cudaenv verify
    assert_status 3
    assert_output_has "came from $other, not from the selection's $file"
    cp "$other" "$file"
    run cudaenv local 12.4
    assert_status 3
    assert_output_has "$TITLE says that it is $NEW, but $OLD is selected"
    echo damaged >"$file"
    run cudaenv verify
    assert_status 3
    assert_output_has "reinstall $TITLE $OLD" "--with $KIND="
  }
  for_each_kind check
}

@test "install takes its archive, its debs and its wheel, and uninstall deletes them" {
  check() {
    local triplet=$HOSTTYPE-linux-gnu name=$KIND-$OLD-cuda12 file
    make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
    unset CUDAENV_VERIFY
    make_component parts/archive "$OLD" 12.4
    mkdir parts/archive/lib/stubs && echo stub >"parts/archive/lib/stubs/$LIBRARY.so"
    mv "$(pack_folder parts/archive "$KIND-$OLD")" archive
    make_component parts/deb/usr "$OLD" 12.4 "lib/$triplet/${SYSTEM_LIB-}" "include/${SYSTEM_INCLUDE:-$triplet}"
    mkdir -p parts/dev/usr && mv parts/deb/usr/include parts/dev/usr
    pack_deb runtime parts/deb "$LIBRARY" "$OLD-1"
    pack_deb dev parts/dev "$LIBRARY-dev" "$OLD-1"
    make_component_wheel parts/wheel "$OLD"
    python3 -S -m zipfile -c wheel parts/wheel/*
    for file in archive 'runtime dev' wheel; do
      # shellcheck disable=SC2086 # they may be several
      run cudaenv install $file --yes
      assert_status 0
      assert_output_has "$TITLE $OLD" "loaded: " "to select it: cudaenv use 12.4.1 --with $KIND=$OLD"
      assert_equal "$(listed_copies)" "$name $ROOT/$KIND/$name"
      [[ $(loaded_file 12.4.1 --with "$KIND=$OLD") == "$ROOT/$KIND/$name/lib/"* ]]
      [[ $file${WHEEL_IS_FLAT-} == wheel1 || -f $(cudaenv prefix 12.4 --with "$KIND")/include/$HEADER ]]
      cudaenv uninstall "$KIND-${OLD%.*}"
      assert_equal "$(listed_copies)$(ls -A "$ROOT/$KIND")$(find "$ROOT/views" -lname "$ROOT/$KIND/*")" ''
    done
    [[ ! -e $T/script-ran ]]
  }
  for_each_kind check
}

@test "install gets it from NVIDIA's redistributables, or else says where, and installs nothing" {
  check() {
    mirror_toolkit 12.4.1 12.4.127
    printf '12.4\n%s %s\n' "$KIND" "${OLD%%.*}" >.cudaversion
    if [[ -z ${MANIFEST_NAME-} ]]; then
      run cudaenv install --yes
      assert_status 1
      assert_output_has "$TITLE cannot be had from NVIDIA's redistributables"
      if [[ ${REAL_CONDA-} ]]; then assert_output_has "--from conda"; else assert_output_has "cudaenv install FILE"; fi
      [[ ! -e $ROOT/cuda ]]
      return
    fi
    make_component parts/old "$OLD" 12.4
    make_component parts/new "$NEW" 13.0
    mirror_add "$KIND" "$OLD" "$MANIFEST_NAME" "$OLD.1" parts/old 12
    mirror_add "$KIND" "$NEW" "$MANIFEST_NAME" "$NEW.1" parts/new 13
    cudaenv install 12.4 --yes
    run cudaenv current
    assert_status 1
    assert_output_has "run 'cudaenv install 12.4 --with $KIND=${OLD%%.*}'"
    cudaenv install 12.4 --with "$KIND=${OLD%%.*}" --yes
    assert_equal "$(loaded_file)" "$ROOT/$KIND/$KIND-$OLD-cuda12/lib/$LIBRARY.so.$OLD"
    assert_equal "$(jq -c '[.kind, .version, .built_for, .source, .artifacts[0].sha256]' "$ROOT/$KIND"/*/.cudaenv-receipt.json)" \
      "[\"$KIND\",\"$OLD\",\"12\",\"nvidia\",\"$(cat "$(redist_folder "$KIND")"/*/*/*cuda12* | sha256sum | cut -c -64)\"]"
    assert_equal "$(cudaenv install --list --with "$KIND" --json | jq -c "[.components[] | select(.kind == \"$KIND\") | [.version, .installed]]")" "[[\"$OLD\",true]]"
    run cudaenv install --with "$KIND=$NEW" --yes
    assert_status 1
    assert_output_has "there is no download of $TITLE $NEW for CUDA 12.4" "cudaenv install --list 12.4 --with $KIND"
  }
  for_each_kind check
}

@test "completion, modules and images have it" {
  check() {
    local view
    make_machine
    view=$(cudaenv prefix 12.4 --with "$KIND=$OLD")
    assert_equal "$(cudaenv complete -- use --with "${KIND%?}")" "$KIND"
    run cudaenv complete -- use --with "$KIND="
    assert_output_has "$KIND=${OLD%.*}" "$KIND=$KIND-$NEW-cuda12" "$KIND=none"
    cudaenv export modules modules --with "$KIND=$OLD"
    grep -Fx "setenv ${ROOTS[0]} {$view}" modules/cuda/12.4
    cudaenv env 12.4 --with "$KIND=$OLD" --format docker | grep -Fx "ENV ${ROOTS[0]}=\"$view\""
  }
  for_each_kind check
}
