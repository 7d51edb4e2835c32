#!/usr/bin/env bash
# Runs a command until standard input ends, then kills it and all that it started. The kernel closes
# that pipe however the launcher dies, so not even SIGKILL leaves a daemon behind.

kill_tree() {
  local status child
  # Stopped first, so that it cannot start a child that the search would miss.
  kill -STOP "$1" || return
  while read -r status; do
    child=${status//[^0-9]/}
    ((child == BASHPID)) || kill_tree "$child"
  done < <(grep -ls "^PPid:\s*$1$" /proc/[0-9]*/status)
  kill -KILL "$1"
}

watch_input() {
  local parent
  cat
  # If the command has ended, this watcher has a new parent, and the old id may be another's.
  read -r _ _ _ parent _ <"/proc/$BASHPID/stat"
  if ((parent == $$)); then
    kill_tree $$ 2>/dev/null
  fi
}

exec "$@" < <(watch_input)
