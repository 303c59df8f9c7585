// SPDX-License-Identifier: GPL-2.0
/*
 * onlooker perf|bpf|both ID OFFSET COMMAND
 *
 * Watches a trace event on CPU 0 while the shell command runs, as "perf record" does
 * or with a BPF program. Of each record it takes the u32 at OFFSET. It
 * prints the sum of those that the BPF program saw, and then each that perf sampled.
 */
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "client.h"

#define PAGE 4096
#define DATA_PAGES 64

static short offset;

struct sample {
	struct perf_event_header header;
	__u32 size;
	char record[];
};

static int bpf(int command, union bpf_attr attr)
{
	return MUST(syscall(SYS_bpf, command, &attr, sizeof(attr)));
}

/* sum += the field; return passes_on. */
static int load_adder(int map, int passes_on)
{
	const struct bpf_insn program[] = {
		{ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_2, BPF_REG_1, offset, 0 },
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_3, BPF_PSEUDO_MAP_VALUE, 0,
		  map },
		{ 0 },
		{ BPF_STX | BPF_XADD | BPF_DW, BPF_REG_3, BPF_REG_2, 0, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, passes_on },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	static union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_TRACEPOINT };

	attr.insn_cnt = sizeof(program) / sizeof(*program);
	attr.insns = (unsigned long)program;
	attr.license = (unsigned long)"GPL";
	return bpf(BPF_PROG_LOAD, attr);
}

static __u64 read_sum(int map)
{
	static union bpf_attr attr;
	static __u32 key;
	static __u64 sum;

	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&sum;
	bpf(BPF_MAP_LOOKUP_ELEM, attr);
	return sum;
}

int main(int argc, char **argv)
{
	static const union bpf_attr one_sum = {
		.map_type = BPF_MAP_TYPE_ARRAY,
		.key_size = sizeof(__u32),
		.value_size = sizeof(__u64),
		.max_entries = 1,
	};
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW,
	};
	const struct perf_event_mmap_page *page;
	const struct sample *sample;
	int event, map;

	if (argc != 5)
		errx(2, "usage: onlooker perf|bpf|both ID OFFSET COMMAND");
	/* Older kernels count BPF's memory as locked. */
	MUST(setrlimit(RLIMIT_MEMLOCK,
		       &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }));
	map = bpf(BPF_MAP_CREATE, one_sum);
	attr.config = atoi(argv[2]);
	offset = atoi(argv[3]);
	event = MUST(syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0));
	page = mmap(NULL, (1 + DATA_PAGES) * PAGE, PROT_READ | PROT_WRITE,
		    MAP_SHARED, event, 0);
	if (page == MAP_FAILED)
		err(1, "mmap");
	if (strcmp(argv[1], "perf"))
		MUST(ioctl(event, PERF_EVENT_IOC_SET_BPF,
			   load_adder(map, !strcmp(argv[1], "both"))));

	if (system(argv[4]))
		return 1;
	MUST(ioctl(event, PERF_EVENT_IOC_DISABLE, 0));

	printf("%llu\n", read_sum(map));
	for (__u64 at = 0; at < page->data_head; at += sample->header.size) {
		sample = (const void *)page + PAGE + at;
		if (sample->header.type == PERF_RECORD_SAMPLE)
			printf("%u\n",
			       *(const __u32 *)(sample->record + offset));
	}
	return 0;
}
