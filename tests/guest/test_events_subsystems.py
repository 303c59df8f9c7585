# SPDX-License-Identifier: GPL-2.0
"""Recorded values of memory, disk, file system, network, io_uring and KVM events."""

import re

import pytest
from trace_events import enable, having, numbers

from harness import qemu

WRITE, DISCARD, READ, SYNC, FLUSH, PREFLUSH = 1, 2, 4, 32, 256, 1024
SYN, PUSH, ACK = 0x02, 0x08, 0x10
TCP_ESTABLISHED, TCP_SYN_SENT = 1, 2


@pytest.fixture
def disk(guest):
    """A loop device: its path, and its number as the kernel encodes it."""
    path, major, minor = guest.run("""
        modprobe loop
        truncate -s 320M /tmp/disk
        stat -c '%n %Hr %Lr' "$(losetup --find --show /tmp/disk)"
        """).split()
    yield path, int(major) << 20 | int(minor)
    guest.run(f"umount -q {path} || :; losetup -d {path}; rm /tmp/disk")


def test_memory(guest):
    trace = guest.record(
        enable("kmem_*"), "echo 1 >/proc/sys/vm/nr_hugepages; echo 0 >/proc/sys/vm/nr_hugepages"
    )
    huge = having(trace, "kmem_mm_page_alloc", order=9)[-1]
    having(trace, "kmem_mm_page_free", order=9, pfn=huge["pfn"])
    allocated = {
        e["ptr"] for e in trace.named("kmem_kmalloc") if e["bytes_req"] <= e["bytes_alloc"]
    }
    assert allocated & {event["ptr"] for event in trace.named("kmem_kfree")}
    cached = {event["ptr"] for event in trace.named("kmem_cache_alloc")}
    assert cached & {event["ptr"] for event in trace.named("kmem_cache_free")}


def test_block_requests(guest, disk):
    path, dev = disk
    trace = guest.record(
        enable("block_*"),
        f"""
        echo mq-deadline >/sys/block/$(basename {path})/queue/scheduler
        dd if=/dev/zero of={path} bs=8K seek=10 count=1 oflag=direct conv=fsync &
        echo $!; wait $!
        dd if={path} of=/dev/null bs=4K skip=100 count=1 iflag=direct
        blkdiscard -f --offset 1M --length 1M {path}
        """,
    )
    (tid,) = numbers(trace)
    write = {"dev": dev, "sector": 160, "nr_sector": 16, "rwbs": WRITE | SYNC}
    having(trace, "block_bio_queue", tid=tid, comm="dd", **write)
    having(trace, "block_rq_insert", tid=tid, comm="dd", bytes=8192, **write)
    having(trace, "block_rq_issue", bytes=8192, **write)
    having(trace, "block_rq_complete", error=0, **write)
    having(trace, "block_bio_queue", dev=dev, rwbs=PREFLUSH | WRITE | SYNC)
    having(trace, "block_rq_issue", dev=dev, rwbs=PREFLUSH | FLUSH)
    (read,) = having(trace, "block_rq_complete", dev=dev, sector=800, nr_sector=8)
    assert read["rwbs"] & ~SYNC == READ
    assert having(trace, "block_rq_issue", dev=dev, sector=2048)[-1]["rwbs"] & DISCARD


def test_block_front_merge(guest, disk):
    path, dev = disk
    trace = guest.record(
        enable("block_bio_frontmerge"),
        f"echo 0 >/sys/block/$(basename {path})/queue/nomerges; write_backwards {path}",
    )
    merge = having(trace, "block_bio_frontmerge", dev=dev, nr_sector=8, rwbs=WRITE | SYNC)[0]
    assert merge["sector"] in range(0, 64, 8)


def test_ext4(guest, disk):
    path, dev = disk
    trace = guest.record(
        f"mkfs.ext4 -q {path} 16M\n{enable('ext4_*', 'jbd2_*')}",
        f"""
        mount {path} /mnt
        umask 0 # or the mode depends on whether the kernel has ACLs
        printf hello >/mnt/file
        sync /mnt/file
        stat -c %i /mnt/file
        """,
    )
    (inode,) = numbers(trace)
    having(trace, "ext4_allocate_inode", dev=dev, ino=inode, dir=2, mode=0o100666)
    having(trace, "ext4_da_write_end", dev=dev, ino=inode, pos=0, len=5, copied=5)
    having(trace, "jbd2_start_commit", dev=dev)


def test_xfs(guest, disk):
    path, dev = disk
    trace = guest.record(
        f"mkfs.xfs -q {path}\n{enable('xfs_create', 'xfs_file_buffered_write')}",
        f"""
        mount {path} /mnt
        printf hello >/mnt/greeting
        stat -c %i /mnt /mnt/greeting
        """,
    )
    folder, inode = numbers(trace)
    having(trace, "xfs_create", dev=dev, dp_ino=folder, name="greeting")
    having(trace, "xfs_file_buffered_write", dev=dev, ino=inode, offset=0, count=5)


@pytest.mark.parametrize(
    ("version", "address"), [(4, [127, 0, 0, 1]), (6, [0, 0, 0, 0, 0, 0, 0, 1])]
)
def test_packet_headers(guest, version, address):
    port = 7000 + version
    trace = guest.record(enable("net_*"), f"loopback {version} {port}")
    tcp_port, udp_port = numbers(trace)

    def headers(name, source_port):
        packets = [event["network_header"] for event in having(trace, name, name="lo")]
        ours = [ip for ip in packets if ip and ip["transport_header"].get("dest_port") == port]
        for ip in ours:
            assert (ip["version"], ip["saddr"], ip["daddr"]) == (version, address, address)
        transports = [ip["transport_header"] for ip in ours]
        return [header for header in transports if header["source_port"] == source_port]

    sent = [header for header in headers("net_dev_queue", tcp_port) if "seq" in header]
    syn, ack, data = sent[:3]
    assert [header["flags"] for header in (syn, ack, data)] == [SYN, ACK, PUSH | ACK]
    assert data["seq"] == (syn["seq"] + 1) % 2**32
    assert (syn["ack_seq"], syn["data_offset"]) == (0, 10)
    for name in ("net_if_rx", "net_if_receive_skb"):
        assert headers(name, tcp_port)[:3] == sent[:3]
        assert headers(name, udp_port)[-1]["len"] == 8 + len("hello")
    having(trace, "net_dev_xmit", name="lo", rc=0)


def test_icmp_and_fragments(guest):
    trace = guest.record(
        enable("net_dev_queue"),
        """
        trap 'ip link set lo mtu 65536' EXIT
        ip link set lo mtu 1500
        printf %2000s . >/dev/udp/127.0.0.1/9
        """,
    )
    packets = [event["network_header"] for event in trace.named("net_dev_queue")]
    first, rest, reply = [ip for ip in packets if ip.get("protocol") in (1, 17)]
    assert (first["frag_off"], first["transport_header"]["len"]) == (0x2000, 2008)
    assert (rest["frag_off"], rest["transport_header"]) == (1480 // 8, {})
    port_unreachable = {"type": 3, "code": 3}
    assert port_unreachable.items() <= reply["transport_header"].items()


def test_tcp(guest):
    trace = guest.record(enable("tcp_*", "inet_sock_set_state"), "loopback 4 7010")
    ports = {"sport": numbers(trace)[0], "dport": 7010}
    states = {"oldstate": TCP_SYN_SENT, "newstate": TCP_ESTABLISHED}
    having(trace, "inet_sock_set_state", daddr=[127, 0, 0, 1], **ports, **states)
    having(trace, "tcp_probe", sport=7010, dport=ports["sport"], data_len=len("hello"))


def test_io_uring(guest):
    trace = guest.record(enable("io_uring_*"), "uring_nop 0x123456789")
    (ring,) = having(trace, "io_uring_create", sq_entries=1, cq_entries=2)
    having(trace, "io_uring_complete", ctx=ring["ctx"], user_data=0x123456789, res=0)


def test_text_that_the_kernel_only_points_to(guest):
    trace = guest.record(enable("rcu_utilization"), "sleep 0.1")
    having(trace, "rcu_utilization", s="Start context switch")


def test_kvm(kernel, guest, boot):
    if "CONFIG_PREEMPT_RT" in kernel.config:
        pytest.skip("KVM on PREEMPT_RT needs a constant TSC, which QEMU does not emulate")
    if qemu.accelerator(kernel) != qemu.TCG:
        guest = boot(qemu_args=["-cpu", "qemu64,+svm,+npt"])
    trace = guest.record(enable("kvm_*"), "modprobe kvm_amd; tiny_vm; modprobe -r kvm_amd")
    svm_exit_io, svm_exit_halt = 0x7B, 0x78
    having(trace, "kvm_x86_entry", vcpu_id=3)
    having(trace, "kvm_x86_exit", exit_reason=svm_exit_io, guest_rip=3)
    having(trace, "kvm_x86_exit", exit_reason=svm_exit_halt, guest_rip=8)
    having(trace, "kvm_x86_pio", port=0x10, val=0x34)
    having(trace, "kvm_mmio", gpa=0x8000, len=2, val=[0x34, 0x12])


def test_slab_events_agree_with_ftrace(guest):
    """Their probes read a private structure, whose layout the build works out."""
    trace = guest.record(
        "lttng enable-event -k --tracepoint kmem_cache_alloc",
        """
        cd /sys/kernel/tracing; : >trace
        echo 1 >events/kmem/kmem_cache_alloc/enable; ls /proc/self/ >/dev/null
        echo 0 >events/kmem/kmem_cache_alloc/enable; cat trace
        """,
    )
    pattern = r"(?:name=(\S+) )?bytes_req=(\d+) bytes_alloc=(\d+)"
    by_ftrace = set(re.findall(pattern, trace.output))
    ours = {
        (e.fields.get("name", ""), str(e["bytes_req"]), str(e["bytes_alloc"])) for e in trace.events
    }
    assert len(by_ftrace) > 5
    assert by_ftrace <= ours
