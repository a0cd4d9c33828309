# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Work for Debian's own xz, redis and Python, which a guest must have in /usr/local/bin.

# Python's library is not in the guest, and it cannot start without a codec.
prepare_python() {
	mkdir -p python/encodings
	cat >python/encodings/__init__.py <<-'EOF'
		import codecs
		class Encoder(codecs.IncrementalEncoder):
		    def encode(self, text, final=False):
		        return codecs.utf_8_encode(text)[0]
		codecs.register(lambda name: codecs.CodecInfo(codecs.utf_8_encode, codecs.utf_8_decode,
		    name="utf-8", incrementalencoder=Encoder, incrementaldecoder=codecs.IncrementalDecoder))
	EOF
	cat >python/job.py <<-'EOF'
		def fibonacci(n):
		    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
		for turn in range(25):
		    words = {str(i * 7919 % 10007): i for i in range(3000)}
		    "".join(sorted(words, key=lambda word: word[::-1])).split("1")
		    fibonacci(19)
	EOF
}

# Makes the script "real-work", which runs each program in a cgroup of its name under $1.
# redis has its own root, pids and mounts, and no such file exists outside them.
prepare_real_programs() {
	prepare_python
	mkdir -p "$1/xz" "$1/redis" "$1/python" box/srv box/dev box/tmp
	cp /usr/local/bin/redis-server box/srv
	head -c 600000 /bin/busybox >input
	cat >in-box <<-EOF
		for dir in /lib* /dev; do mkdir -p box\$dir; mount --bind \$dir box\$dir; done
		echo 0 >$1/redis/cgroup.procs
		exec chroot box /srv/redis-server --port 0 --unixsocket /tmp/socket --save '' \\
			--ignore-warnings ARM64-COW-BUG >redis.log
	EOF
	cat >real-work <<-EOF
		(echo 0 >$1/xz/cgroup.procs; exec /usr/local/bin/xz -T1 -3 <input >/dev/null)
		(echo 0 >$1/python/cgroup.procs
			PYTHONHOME=python PYTHONPATH=python exec python3.11 -S -B python/job.py)
		unshare -mpf sh -e in-box &
		for _ in \$(seq 100); do [ -e box/tmp/socket ] || sleep 0.02; done
		redis-benchmark -q -s box/tmp/socket -n 12000 -P 40 -c 2 -r 5000 -t set,get,lpush,zadd \\
			>/dev/null 2>&1
		kill "\$(cat $1/redis/cgroup.procs)"
		wait
	EOF
}
