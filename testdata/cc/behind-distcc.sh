# A real distccd on loopback compiles preprocessed input to the object of a direct call.
port=$((20000 + $$ % 10000))
# Started by root, distccd changes to another user. So the host has a folder and a compiler of its own.
host=$(mktemp -d) && chmod 1777 "$host"
case $CC in
*/clave-cc) cp "$CC" "${CC%-cc}" "$host" && echo "$host/clave-cc" > "$host/commands" ;;
*) echo "$CC" > "$host/commands" ;;
esac
(cd "$host" && DISTCC_CMDLIST=$host/commands CLAVE_DAEMON=0 CLAVE_CACHE_DIR=$host/cache CLAVE_LOG='' \
  exec distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --port $port --jobs 1 --log-stderr) 2> log &
server=$!
trap 'kill $server; rm -r "$host"' EXIT
for _ in $(seq 100); do grep -qs listening log && break; sleep 0.1; done
echo 'static int count; int next(void) { return ++count; }' > a.c
$CC -O2 -c a.c -o direct.o
DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 distcc $CC -O2 -c a.c -o remote.o
cmp direct.o remote.o && echo same
