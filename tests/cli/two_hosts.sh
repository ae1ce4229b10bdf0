#!/bin/sh
# two_hosts.sh FOLDER COMMAND... runs the command as two MPI ranks, each on a host of its own.
# The hosts are network namespaces joined by one cable. They exist only inside a private mount
# namespace, so they reach nothing else and vanish with this script. Rank N leaves its process
# id in FOLDER/rank-N. The exit status is 77 when the hosts cannot be made.
set -eu

case $1 in
--on) # HOST COMMAND: what mpirun calls in place of ssh
    host=$2
    shift 2
    exec ip netns exec "$host" unshare --uts sh -c "hostname $host && $*"
    ;;
--inside)
    folder=$2
    shift 2
    ;;
*)
    command -v mpirun >/dev/null && command -v ip >/dev/null &&
        unshare --mount --net true 2>/dev/null || exit 77
    exec unshare --mount --net sh "$0" --inside "$@"
    ;;
esac

printf '127.0.0.1 localhost\n10.0.0.1 one\n10.0.0.2 two\n' >"$folder/hosts"
{
    mount -t tmpfs none /run && mount --bind "$folder/hosts" /etc/hosts &&
        ip netns add one && ip netns add two &&
        ip link add cable netns one type veth peer name cable netns two &&
        ip -n one address add 10.0.0.1/24 dev cable && ip -n two address add 10.0.0.2/24 dev cable
} || exit 77
for host in one two; do
    ip -n $host link set cable up
    ip -n $host link set lo up
done

# Open MPI does not free all that it allocates.
export ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm_rsh_agent="sh $0 --on" PRTE_MCA_plm_ssh_agent="sh $0 --on"
exec ip netns exec one unshare --uts sh -c 'hostname one && exec "$@"' - \
    mpirun --host one,two -n 2 --bind-to none --mca pml ob1 --mca btl self,tcp \
    sh -c 'echo $$ >"$0/rank-$OMPI_COMM_WORLD_RANK" && exec "$@"' "$folder" "$@"
