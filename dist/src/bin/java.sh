# shellcheck shell=sh
# Shared by the scripts beside it, which set $home first.

# Replaces the shell with Java. JAVA_OPTS comes after the defaults, so it wins.
# Usage: exec_java COLLECTOR 'DEFAULT OPTIONS' ARGUMENT...
exec_java() {
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  if ! command -v "$java" >/dev/null; then
    echo "error: cannot find $java; install JDK 17 or later, or set JAVA_HOME" >&2
    exit 3
  fi
  # Java refuses two collectors.
  case "${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-}" in
    *-XX:+Use*GC*) collector= ;;
    *) collector=-XX:+Use$1GC ;;
  esac
  defaults=$2
  # The model chases pointers through a large heap, so it gains from fewer TLB misses.
  if grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
    defaults="$defaults -XX:+UseTransparentHugePages"
  fi
  shift 2
  set -f
  # shellcheck disable=SC2086,SC2154
  exec "$java" $collector $defaults "-Drdmasim.home=$home" ${JAVA_OPTS:-} "$@"
}
