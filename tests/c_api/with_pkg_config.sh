#!/usr/bin/env bash
# with_pkg_config.sh BUILD_DIR C_COMPILER PAGE: builds and runs program.c, and the page's C sample, against a moved
# installation. The page's own commands build the sample too.
set -euo pipefail
here=$(dirname "$0")
source "$here/../builds/install_and_move.sh"

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name anydev.pc)")
export PKG_CONFIG_PATH LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
# The prefix has a blank in it, which pkg-config escapes.
eval "flags=($(pkg-config --cflags --libs anydev))"
sed -n '/^```c$/,/^```$/{/^```/!p}' "$3" >"$scratch/sample.c"
for source in "$here/program.c" "$scratch/sample.c"; do
  # The sanitizer reports what is leaked, or freed twice.
  "$2" -std=c23 -Wall -Wextra -Wpedantic -Werror -fsanitize=address "$source" "${flags[@]}" \
    -o "$scratch/$(basename "$source" .c)"
done

version=$("$scratch/program")
[[ $version == "$(pkg-config --modversion anydev)" ]] || fail "The program printed: $version"
output=$("$scratch/sample" cpu)
[[ $output == *'--device none --threads '* ]] || fail "The sample printed: $output"

commands=$(grep -A1 '^export PKG_CONFIG_PATH=' "$3")
cd "$scratch"
ln -s "$prefix" PREFIX
mv sample.c choose.c
env -u LD_LIBRARY_PATH sh -ec "$commands"
[[ $(env -u LD_LIBRARY_PATH ./a.out cpu) == "$output" ]] || fail "The page's commands build another program."
