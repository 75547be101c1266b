# Runs in the guest before the user's command: the environment, and the RDMA devices' network.
# shellcheck shell=bash
set -e
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/run/tmp TMPDIR=/run/tmp LANG=C.UTF-8
export JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=/run/tmp
ulimit -l unlimited
ulimit -n 65536
hostname localhost

# No name server is reachable, so each look-up would wait for its time-out.
echo 'hosts: files' >/run/nsswitch.conf
[[ ! -f /etc/nsswitch.conf ]] || mount --bind /run/nsswitch.conf /etc/nsswitch.conf

# Both RDMA addresses are local. The rules force traffic between them through a switch, where
# faults belong: `tc qdisc add dev port-a root netem loss 1%` hits packets from .2 to .1.
# A change to va or vb themselves can break their RDMA devices for good. See docs/development.md.
sysctl -qw net.ipv4.conf.all.accept_local=1 net.ipv4.conf.all.arp_ignore=1
ip -batch - <<'NETWORK'
link set lo up
link set eth0 up
address add 203.0.113.15/24 dev eth0
link add switch type bridge
link add port-a up mtu 9000 master switch type veth peer name va mtu 9000
link add port-b up mtu 9000 master switch type veth peer name vb mtu 9000
link set switch up
address add 198.51.100.1/24 dev va
address add 198.51.100.2/24 dev vb
link set va up
link set vb up
rule add pref 100 lookup local
rule del pref 0
rule add pref 10 iif va lookup local
rule add pref 11 iif vb lookup local
rule add pref 20 from 198.51.100.1 to 198.51.100.2 lookup 101
rule add pref 21 from 198.51.100.2 to 198.51.100.1 lookup 102
route add 198.51.100.2 dev va table 101
route add 198.51.100.1 dev vb table 102
NETWORK
