# Runs a command on a machine of the test's making. It is the first process of
# new mount and pid namespaces, so whatever the command leaves running ends with it.
# Usage: enter.sh WORLD UID COMMAND...
set -eu
world=$1 uid=$2
shift 2

mount --bind "$world/home" /home
mount --bind "$world/tmp" /tmp
mount -t tmpfs -o mode=1777 tmpfs /dev/shm
mount -t tmpfs -o mode=755 tmpfs /run
install -d -m 700 -o "$uid" -g "$uid" "/run/user/$uid"
# Java and ssh take the home directory from here, and not from HOME.
mount --bind "$world/passwd" /etc/passwd
mount --bind "$world/group" /etc/group
# This comes after the others because it hides WORLD.
mount --bind "$world/vartmp" /var/tmp
# Some jobs run bare as root. The rest of the real machine is read-only for them.
mount -o remount,bind,ro /
mount -o remount,bind,ro /mnt

cd /home/me
setpriv --reuid "$uid" --regid "$uid" --clear-groups "$@"
exit # keeps the shell as process 1, to reap orphans
