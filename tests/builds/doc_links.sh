#!/usr/bin/env bash
# doc_links.sh SOURCE_DIR: each link in the manual reaches its file and heading, and the README lists each page.
set -euo pipefail
cd "$1"
pages=(*.md docs/*.md)
anchors() { sed -n 's/^#\+ //p' "$1" | tr -d '`,:?()'\' | tr 'A-Z ' 'a-z-'; }

broken=$(
  grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "${pages[@]}" | while IFS=: read -r page link; do
    file=${link%%#*}
    file=$(dirname "$page")/${file:-$(basename "$page")}
    [[ -e $file && ($link != *#* || $'\n'$(anchors "$file")$'\n' == *$'\n'"${link#*#}"$'\n'*) ]] || echo "$page: $link"
  done
  for page in docs/*.md; do grep -qF "]($page) |" README.md || echo "README.md lacks $page"; done
)
[[ -z $broken ]] || { echo "$broken" && exit 1; }
