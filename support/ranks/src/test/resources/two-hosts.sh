#!/bin/sh
# Usage: two-hosts.sh FOLDER NEAR FAR COMMAND...
# Runs COMMAND under Open MPI, with NEAR ranks on host "near" and FAR on host "far". The hosts are two network
# namespaces, joined only by a virtual cable. Exits with 77 if this system cannot make them.
PATH=$PATH:/usr/sbin
if [ "$1" != inside ]; then
  unshare -rnupf --mount-proc true || exit 77
  exec unshare -rnupf --mount-proc --kill-child sh "$0" inside "$@"
fi
shell=$2/remote-shell near=$3 far=$4
shift 4
unshare -nu sh -c 'hostname far; exec sleep 600' &
export FAR=$!
until [ "$(nsenter -t $FAR -u hostname)" = far ]; do kill -0 $FAR || exit 77; sleep 0.05; done
hostname near && ip link set lo up &&
  ip link add name cable type veth peer name cable netns $FAR &&
  ip address add 10.9.0.1/24 dev cable && ip link set cable up &&
  nsenter -t $FAR -n sh -c 'ip link set lo up; ip address add 10.9.0.2/24 dev cable; ip link set cable up' ||
  exit 77
cat >"$shell" <<'END'
#!/bin/sh
shift
exec nsenter -t $FAR -n -u sh -c "$*"
END
chmod +x "$shell"
"$MPIRUN" --bind-to none --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,tcp \
  --mca plm_rsh_agent "$shell" --host "near:$near,10.9.0.2:$far" -n $((near + far)) "$@"
