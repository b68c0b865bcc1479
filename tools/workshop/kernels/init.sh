#!/bin/busybox sh
# A guest's first process. The rig appends one call of pass for each test run.
set -e
/bin/busybox --install -s /bin
export PATH=/bin

# Linux 6.1 cannot make the initial root read-only, so move to a mount on top of it.
if [ ! -d /top ]; then
	mkdir /top
	mount --bind / /top
	cd /top
	mount --move . /
	exec chroot . /init
fi

mkdir -p /proc /sys /dev /disk /tmp /var/tmp /etc /root /home/user
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
until [ -e /dev/nvme0n1 ]; do sleep 0.1; done
mount -t ext4 /dev/nvme0n1 /disk
mkdir -m 1777 /disk/tmp /disk/var
mount --bind /disk/tmp /tmp
mount --bind /disk/var /var/tmp
insmod /overlay.ko
insmod /autofs4.ko

printf '%s\n' root:x:0:0::/root:/bin/sh user:x:1000:1000::/home/user:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: user:x:1000: second:x:1001:user >/etc/group
chown user /home/user

# pass NUMBER YAMA USER COMMAND
pass() {
	echo "$2" >/proc/sys/kernel/yama/ptrace_scope
	echo "pass $1 begins"
	status=0
	su "$3" -c "cd && PATH=/bin $4" </dev/null || status=$?
	echo "pass $1 ends with $status after $(cut -d. -f1 /proc/uptime)s"
}

