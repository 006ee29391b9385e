#!/usr/bin/env bash
# refuses.sh WORDS COMMAND...: the compiler fails, its first error has the words, and all that it says fits a screen.
set -uo pipefail
most_lines=50
words=$1
shift
output=$(LC_ALL=C "$@" 2>&1) && echo "It compiled" && exit 1
echo "$output"
grep -m1 'error:' <<<"$output" | grep -Eq -- "$words" || { echo "The first error lacks: $words" && exit 1; }
lines=$(wc -l <<<"$output")
((lines <= most_lines)) || { echo "That is $lines lines, and the most is $most_lines" && exit 1; }
