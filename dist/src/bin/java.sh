# shellcheck shell=sh
# Shared by the scripts beside it, which set $home first.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
# shellcheck disable=SC2034,SC2154
read -r version <"$home/VERSION"

program=$(readlink -f "$(command -v "$java")") || :
release=${program%/*}/../release

# Tells whether Java's major version matches an extended regular expression.
java_is() {
  grep -qsE "^JAVA_VERSION=\"($1)" "$release"
}

# In the plain C locale Java could not read a file name or an argument that is not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) export LC_ALL=C.UTF-8 ;;
esac

# An object of the model dies at once or lasts as long as its connection. So the young generation is small, survivors
# leave it soon, and the old one need not be collected in order to grow or to load classes.
# Memory that is not used is not resident.
# shellcheck disable=SC2034
heap_shape='-XX:InitialRAMPercentage=25 -XX:NewRatio=32 -XX:SurvivorRatio=4 -XX:InitialTenuringThreshold=1
  -XX:MaxTenuringThreshold=1 -XX:-UseAdaptiveSizePolicy -XX:MetaspaceSize=128m'

# Replaces the shell with Java. JAVA_OPTS comes after the defaults, so it wins.
# Usage: exec_java COLLECTOR 'DEFAULT OPTIONS' ARGUMENT...
exec_java() {
  if ! command -v "$java" >/dev/null; then
    echo "error: cannot find $java; install JDK 17 or later, or set JAVA_HOME" >&2
    exit 3
  fi
  # Java refuses two collectors.
  case "${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-}" in
    *-XX:+Use*GC*) collector= ;;
    *) collector=-XX:+Use$1GC ;;
  esac
  # The model waits for memory, not for calls, so deep inlining would only cost compile time.
  defaults="$2 -XX:MaxInlineLevel=6 -XX:FreqInlineSize=100 -XX:InlineSmallCode=1000"
  # Its profile is flat, so Java's usual thresholds would optimise thousands of methods that never repay it.
  defaults="$defaults -XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=20000
    -XX:Tier4CompileThreshold=200000 -XX:Tier4BackEdgeThreshold=400000"
  # It chases pointers through a large heap, so it gains from fewer TLB misses.
  if grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
    defaults="$defaults -XX:+UseTransparentHugePages"
  fi
  # From Java 24 on, protobuf's use of Unsafe and Kafka's native codecs would draw warnings at every start.
  if java_is '2[4-9]|[3-9][0-9]'; then
    defaults="$defaults --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow"
  fi
  # The model's objects are small, so shorter headers save much of its memory.
  if java_is '2[5-9]|[3-9][0-9]'; then
    defaults="$defaults -XX:+UseCompactObjectHeaders"
  fi
  shift 2
  set -f
  # shellcheck disable=SC2086,SC2154
  exec "$java" $collector $defaults "-Drdmasim.home=$home" ${JAVA_OPTS:-} "$@"
}
