#!/usr/bin/env bash
# Builds the ROS 2 node, and tests it against Cyclone DDS in a network namespace that has only
# loopback. Arguments go to Python's unittest.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "$0")/common.sh"

PATH=$PATH:/usr/sbin:/sbin
isolated=(unshare --map-root-user --net)
if ! "${isolated[@]}" ip link set lo up; then
    echo "error: this needs unshare (util-linux), ip (iproute2) and the right to make a user namespace" >&2
    exit 2
fi

find_htmgen
target=$root/ros/target
cargo build --manifest-path "$root/ros/Cargo.toml" --target-dir "$target"
export HTM_ROS=$target/debug/htm-ros

[[ -d $target/venv ]] || python3 -m venv "$target/venv"
python=$target/venv/bin/python
"$python" -m pip install --quiet --disable-pip-version-check -r "$root/ros/requirements.txt"

# DDS finds its peers by multicast, which loopback does not carry until it is told to.
export CYCLONEDDS_URI='<General><Interfaces><NetworkInterface name="lo" multicast="true"/></Interfaces></General>'
"${isolated[@]}" bash -ec 'ip link set lo up multicast on; ip route add 224.0.0.0/4 dev lo; exec "$@"' \
    isolated "$python" "$root/ros/test_node.py" "$@"
