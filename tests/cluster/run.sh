#!/usr/bin/env bash
# Installs what the cluster tests need, then runs them. Arguments go to pytest.
# Needs Debian or Ubuntu, and root for the namespaces that hold SLURM and the test mounts.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ "$(id -u)" != 0 ]; then
  echo "The cluster tests need root: run them with sudo, or in a container." >&2
  exit 1
fi

export PATH="$PWD/.venv/bin:$PATH:/usr/sbin:$PWD/.cluster/conda/condabin"
for program in slurmctld slurmd sbatch munged ip git; do
  if ! command -v "$program" >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      slurmctld slurmd slurm-client munge iproute2 git >/dev/null
    break
  fi
done

if ! command -v conda >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "The cluster tests need conda, or micromamba to install it with." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$PWD/.cluster/conda" \
    --override-channels --channel conda-forge conda
fi

exec pytest -m cluster tests/cluster "$@"
