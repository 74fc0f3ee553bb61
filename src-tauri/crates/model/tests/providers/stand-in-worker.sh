# shellcheck shell=sh
# Stands in for belay-llm, and fails on request.
while read -r request; do
  echo '{"message": {"content": "Fine."}}'
  case $request in
    *crash*) echo 'assertion failed' >&2 && exit 134 ;;
    *stall*) continue ;;
  esac
  echo '{"done": true}'
  case $request in *"then leave"*) exit ;; esac
done
