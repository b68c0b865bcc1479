#!/bin/sh
# Written by contain for one run. Apple's mktemp ignores TMPDIR when it picks the
# directory itself, and its own choice is not writable here. So where it would
# pick, this script gives it a template in TMPDIR. Every other call is passed on.
real=/usr/bin/mktemp

[ -n "${TMPDIR-}" ] || exec "$real" "$@"
flags='' prefix=tmp has_prefix=false
while getopts :dqut:-: option; do
	case $option:${OPTARG-} in
	d:* | -:directory) flags="$flags -d" ;;
	q:* | -:quiet) flags="$flags -q" ;;
	u:* | -:dry-run) flags="$flags -u" ;;
	t:*) prefix=$OPTARG has_prefix=true ;;
	*) exec "$real" "$@" ;;
	esac
done
if [ "$OPTIND" -le $# ] && ! $has_prefix; then
	exec "$real" "$@"
fi
shift $((OPTIND - 1))
# shellcheck disable=SC2086 # each flag is one word
exec "$real" $flags "${TMPDIR%/}/$prefix.XXXXXXXXXX" "$@"
