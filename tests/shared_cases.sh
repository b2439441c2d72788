#!/usr/bin/env bash
# Runs the quick suites of a collection of cases that is kept outside the repository.
#
#   tests/shared_cases.sh BINARY DIR     where DIR holds cases/ and data/boj/
set -euo pipefail

emplace=$1 shared=$2
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

prove() {
    local engines=$1 && shift
    "$emplace" compare "${@/#/$shared/cases/}" --engines "$engines" --require-proof --out "$out" | tail -n 1
}
prove auto,search,ilp,brute seeds
prove search,brute numbers exact
# Here `ilp` may leave a problem open, but any false claim misses `expect` and fails the run.
"$emplace" solve "$shared"/cases/{numbers,exact} --engine ilp --out "$out" | tail -n 1
prove auto,search,ilp small puzzles planning constraints everyday as-saved routers questions money
prove auto,search,ilp,brute streets gis rasters
prove search,ilp,brute layers scenarios periods service trips supply
"$emplace" solve "$shared/cases/stubborn" --require-proof --out "$out" | tail -n 1

# The first line of each refused file says what its message must name. Paths are taken out of the
# message first, lest the file's own name pass for the words.
for file in "$shared"/cases/refused/*.yaml; do
    words=$(sed -n '1s/^# The message names: //p' "$file")
    "$emplace" solve "$file" --json --out "$out" >"$out/answer.json" 2>/dev/null || [[ $? == 1 ]]
    message=$(grep '"message":' "$out/answer.json")
    if ! grep --quiet '"status": "error"' "$out/answer.json" || [[ -z $words || ${message//"$file"/} != *"$words"* ]]; then
        echo "$file should be refused with the words '$words', but gave $message" >&2
        exit 1
    fi
done

# Each of these gives its `expect`. If its first line allows that, it may be refused with the words there instead.
for file in "$shared"/cases/{doubtful,misleading,real-files,transit}/*.yaml; do
    words=$(sed -n -E '1s/^# Right, or (the message names|refused with): //p' "$file")
    "$emplace" solve "$file" --json --out "$out" >"$out/answer.json" 2>/dev/null || [[ $? == 1 ]]
    answer=$(<"$out/answer.json")
    said=$(grep --after-context 99 '"status": "error"' <<<"$answer" | grep '"message":' || true)
    if [[ $answer != *'"check": "pass"'* && (-z $words || ${said//"${file%.yaml}"/} != *"$words"*) ]]; then
        echo "$file should give its answer${words:+, or be refused with '$words'}, but gave $answer" >&2
        exit 1
    fi
done

# An explained file gives its answer, and its message or a warning has each part of its first line.
# Two of them expect an answer from a table with no rows and from an unread `required` column. Such files have a
# second reading, and `misleading` has them refused, so these two must be refused with their words.
for file in "$shared"/cases/explained/*.yaml; do
    outcome='"check": "pass"'
    [[ $file != */empty-table.yaml && $file != */required-column-unused.yaml ]] || outcome='"status": "error"'
    IFS='&' read -ra parts < <(sed -n '1s/^# The message names: //p' "$file" | sed 's/ & /\&/g')
    "$emplace" solve "$file" --json --out "$out" >"$out/answer.json" 2>/dev/null || [[ $? == 1 ]]
    said=$(grep --extended-regexp '"(message|warnings)":' "$out/answer.json")
    for words in "${parts[@]}"; do
        if ! grep --quiet "$outcome" "$out/answer.json" || [[ ${said//"${file%.yaml}"/} != *"$words"* ]]; then
            echo "$file should give its answer and the words '$words', but gave $(<"$out/answer.json")" >&2
            exit 1
        fi
    done
done

# No suspicion may fall on a clean problem. Some random conditions do match nothing.
clean=(seeds small puzzles planning constraints everyday numbers as-saved routers gis questions money town split)
if "$emplace" check "${clean[@]/#/$shared/cases/}" | grep 'warning:' | grep --invert-match 'matches no row' >&2; then
    exit 1
fi

for input in "$shared"/data/boj/*/*.in; do
    number=$(basename "$(dirname "$input")")
    "$emplace" judge "$number" <"$input" | diff --ignore-all-space - "${input%.in}.out" || {
        echo "wrong answer for $input" >&2
        exit 1
    }
    answer=$(tr -d '[:space:]' <"${input%.in}.out")
    "$emplace" judge "$number" --yaml <"$input" >"$out/sample.yaml"
    echo "expect: ${answer/#-1/infeasible}" >>"$out/sample.yaml"
    "$emplace" solve "$out/sample.yaml" --require-proof --out "$out" >/dev/null || {
        echo "wrong answer for $input as a problem file" >&2
        exit 1
    }
done
echo "The refused, doubtful, misleading, real and explained files and the judge's samples are right."
