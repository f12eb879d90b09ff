#!/usr/bin/env bash
# Runs a command beside a one-node SLURM: slurm.sh COMMAND...
# Its network has loopback only, and its daemons and mounts end with the command.
# The jobs that were submitted are left in slurm-jobs.txt, as state|CPUs|memory|time limit.
set -euo pipefail

if [ $$ != 1 ]; then
  exec unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

ip link set lo up
ip addr add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, name look-ups fail

# The executor drops SLURM_CONF, so everything goes at SLURM's default place.
home=/etc/slurm
mount -t tmpfs -o mode=755 tmpfs $home
mkdir $home/state $home/spool
host=$(hostname -s)
cat >$home/slurm.conf <<EOF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
MinJobAge=3600
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
EOF

(umask 077 && head -c 128 /dev/urandom >$home/munge.key)
munged --key-file $home/munge.key --socket $home/munge.socket --pid-file $home/munge.pid \
  --log-file $home/munge.log --seed-file $home/munge.seed
slurmctld
slurmd
timeout 60 bash -c 'until sinfo --noheader --format %T | grep -qx idle; do sleep 1; done'

status=0
"$@" || status=$?
squeue --noheader --states all --format '%T|%C|%m|%l' >slurm-jobs.txt
exit $status
