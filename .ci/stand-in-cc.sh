#!/bin/sh
# The C compiler and archiver of a type check for another system, whose headers are not here.
# A type check links nothing, so this only creates each output, empty.
set -eu

previous=
for argument; do
  case $previous in
    -o | cq | cqD | crs) : >"$argument" ;;
  esac
  case $argument in
    # The cc crate asks these two to tell GCC from Microsoft's compiler.
    -E) case ${TARGET:-} in *-msvc) ;; *) echo '"gcc"' ;; esac ;;
    '-?') case ${TARGET:-} in *-msvc) exit 0 ;; *) exit 1 ;; esac ;;
    -Fo?*) : >"${argument#-Fo}" ;;
    -out:?*) : >"${argument#-out:}" ;;
  esac
  previous=$argument
done
