// SPDX-License-Identifier: GPL-2.0
/*
 * The three events that show a packet's network and transport headers. CTF can
 * describe those as they are on the wire, so they are copied, not converted.
 */
#include <linux/icmp.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <trace/events/net.h>

#include "probes/tracepoints/compiled/unit.h"

enum network {
	NETWORK_UNKNOWN,
	NETWORK_IPV4,
	NETWORK_IPV6
};
enum transport {
	TRANSPORT_UNKNOWN,
	TRANSPORT_TCP,
	TRANSPORT_UDP,
	TRANSPORT_ICMP
};

/* clang-format off */
#define WIRE(bits, ...) CTF_UINT(bits, .order = CTF_BIG_ENDIAN, ##__VA_ARGS__)
#define WIRE_HEX(bits) WIRE(bits, .base = 16)
#define EMPTY { .kind = CTF_STRUCT }
/* clang-format on */

static const struct ctf_type octet = CTF_UINT(8);
static const struct ctf_type hex_octet = CTF_HEX(8);
static const struct ctf_type hextet = WIRE_HEX(16);

static const struct ctf_field tcp_fields[] = {
	{ "source_port", WIRE(16) },  { "dest_port", WIRE(16) },
	{ "seq", WIRE(32) },	      { "ack_seq", WIRE(32) },
	{ "data_offset", WIRE(4) },   { "reserved", WIRE(3) },
	{ "flags", WIRE_HEX(9) },     { "window_size", WIRE(16) },
	{ "checksum", WIRE_HEX(16) }, { "urg_ptr", WIRE(16) },
};

static const struct ctf_field udp_fields[] = {
	{ "source_port", WIRE(16) },
	{ "dest_port", WIRE(16) },
	{ "len", WIRE(16) },
	{ "check", WIRE(16) },
};

static const struct ctf_field icmp_fields[] = {
	{ "type", WIRE(8) },
	{ "code", WIRE(8) },
	{ "checksum", WIRE(16) },
	{ "gateway", WIRE(32) },
};

static const struct ctf_mapping transport_labels[] = {
	{ "unknown", TRANSPORT_UNKNOWN, TRANSPORT_UNKNOWN },
	{ "tcp", TRANSPORT_TCP, TRANSPORT_TCP },
	{ "udp", TRANSPORT_UDP, TRANSPORT_UDP },
	{ "icmp", TRANSPORT_ICMP, TRANSPORT_ICMP },
};

static const struct ctf_field transports[] = {
	{ "unknown", EMPTY },
	{ "tcp", CTF_STRUCT_OF(tcp_fields) },
	{ "udp", CTF_STRUCT_OF(udp_fields) },
	{ "icmp", CTF_STRUCT_OF(icmp_fields) },
};

/* The underscores, and the empty "padding" fields below, are LTTng's. */
static const struct ctf_mapping protocols[] = {
	{ "_unknown", 0, IPPROTO_ICMP - 1 },
	{ "_icmp", IPPROTO_ICMP, IPPROTO_ICMP },
	{ "_unknown", IPPROTO_ICMP + 1, IPPROTO_TCP - 1 },
	{ "_tcp", IPPROTO_TCP, IPPROTO_TCP },
	{ "_unknown", IPPROTO_TCP + 1, IPPROTO_UDP - 1 },
	{ "_udp", IPPROTO_UDP, IPPROTO_UDP },
	{ "_unknown", IPPROTO_UDP + 1, U8_MAX },
};

static const struct ctf_field ipv4_fields[] = {
	{ "version", WIRE(4) },
	{ "ihl", WIRE(4) },
	{ "tos", WIRE(8) },
	{ "tot_len", WIRE(16) },
	{ "id", WIRE_HEX(16) },
	{ "frag_off", WIRE(16) },
	{ "ttl", WIRE(8) },
	{ "protocol", CTF_ENUM_OF(8, protocols) },
	{ "checksum", WIRE_HEX(16) },
	{ "saddr_padding", EMPTY },
	{ "saddr", CTF_ARRAY_OF(&octet, 4) },
	{ "daddr_padding", EMPTY },
	{ "daddr", CTF_ARRAY_OF(&octet, 4) },
	{ "transport_header_type", CTF_ENUM_OF(8, transport_labels) },
	{ "transport_header",
	  CTF_VARIANT_OF(transports, "transport_header_type") },
};

static const struct ctf_field ipv6_fields[] = {
	{ "version", WIRE(4) },
	{ "prio", WIRE(4) },
	{ "flow_lbl_padding", EMPTY },
	{ "flow_lbl", CTF_ARRAY_OF(&hex_octet, 3) },
	{ "payload_len", WIRE(16) },
	{ "nexthdr", CTF_ENUM_OF(8, protocols) },
	{ "hop_limit", WIRE(8) },
	{ "saddr_padding", EMPTY },
	{ "saddr", CTF_ARRAY_OF(&hextet, 8) },
	{ "daddr_padding", EMPTY },
	{ "daddr", CTF_ARRAY_OF(&hextet, 8) },
	{ "transport_header_type", CTF_ENUM_OF(8, transport_labels) },
	{ "transport_header",
	  CTF_VARIANT_OF(transports, "transport_header_type") },
};

static const struct ctf_mapping network_labels[] = {
	{ "unknown", NETWORK_UNKNOWN, NETWORK_UNKNOWN },
	{ "ipv4", NETWORK_IPV4, NETWORK_IPV4 },
	{ "ipv6", NETWORK_IPV6, NETWORK_IPV6 },
};

static const struct ctf_field networks[] = {
	{ "unknown", EMPTY },
	{ "ipv4", CTF_STRUCT_OF(ipv4_fields) },
	{ "ipv6", CTF_STRUCT_OF(ipv6_fields) },
};

static const struct ctf_field fields[] = {
	{ "skbaddr", CTF_HEX(BITS_PER_LONG) },
	{ "len", CTF_UINT(32) },
	{ "name", CTF_TEXT },
	{ "network_header_type", CTF_ENUM_OF(8, network_labels) },
	{ "network_header", CTF_VARIANT_OF(networks, "network_header_type") },
};

static const struct ctf_type payload = CTF_STRUCT_OF(fields);

static u8 *put(u8 *out, const void *from, size_t size)
{
	memcpy(out, from, size);
	return out + size;
}

/* Leaves "unknown" for a header that is cut short, or has a negative offset. */
static u8 *put_transport(u8 *out, const struct sk_buff *skb, int offset,
			 u8 protocol)
{
	enum transport transport = TRANSPORT_UNKNOWN;
	size_t size = 0;

	switch (protocol) {
	case IPPROTO_TCP:
		transport = TRANSPORT_TCP;
		size = sizeof(struct tcphdr);
		break;
	case IPPROTO_UDP:
		transport = TRANSPORT_UDP;
		size = sizeof(struct udphdr);
		break;
	case IPPROTO_ICMP:
		transport = TRANSPORT_ICMP;
		size = sizeof(struct icmphdr);
		break;
	}
	if (offset < 0 || skb_copy_bits(skb, offset, out + 1, size)) {
		transport = TRANSPORT_UNKNOWN;
		size = 0;
	}
	*out = transport;
	return out + 1 + size;
}

/* put_ipv4() and put_ipv6() return NULL if the packet lacks that header. */
static u8 *put_ipv4(u8 *out, const struct sk_buff *skb, int offset)
{
	struct iphdr header;

	if (skb_copy_bits(skb, offset, &header, sizeof(header)) ||
	    header.version != 4)
		return NULL;
	*out++ = NETWORK_IPV4;
	out = put(out, &header, sizeof(header));

	offset += header.ihl * 4;
	if (header.ihl * 4 < sizeof(header) ||
	    header.frag_off & htons(IP_OFFSET))
		offset = -1;
	return put_transport(out, skb, offset, header.protocol);
}

static u8 *put_ipv6(u8 *out, const struct sk_buff *skb, int offset)
{
	struct ipv6hdr header;
	__be16 fragment;
	u8 protocol;

	if (skb_copy_bits(skb, offset, &header, sizeof(header)) ||
	    header.version != 6)
		return NULL;
	*out++ = NETWORK_IPV6;
	out = put(out, &header, sizeof(header));

	protocol = header.nexthdr;
	offset = ipv6_skip_exthdr(skb, offset + sizeof(header), &protocol,
				  &fragment);
	if (fragment & htons(IP6_OFFSET))
		offset = -1;
	return put_transport(out, skb, offset, protocol);
}

static u8 *put_network(u8 *out, const struct sk_buff *skb, int offset)
{
	u8 *end = NULL;

	if (offset >= 0 && skb->protocol == htons(ETH_P_IP))
		end = put_ipv4(out, skb, offset);
	else if (offset >= 0 && skb->protocol == htons(ETH_P_IPV6))
		end = put_ipv6(out, skb, offset);
	if (end)
		return end;
	*out = NETWORK_UNKNOWN;
	return out + 1;
}

static void record_packet(struct tp_event *event, const struct sk_buff *skb,
			  int network_offset)
{
	u8 *start = ktrail_stage(&event->event), *out = start;

	if (!start)
		return;
	out = put(out, &skb, sizeof(skb));
	out = put(out, &skb->len, sizeof(u32));
	/* The device may be renamed meanwhile, so measure the copy. */
	memcpy(out, skb->dev->name, IFNAMSIZ);
	out += strnlen((char *)out, IFNAMSIZ - 1);
	*out++ = '\0';
	out = put_network(out, skb, network_offset);
	ktrail_submit(&event->event, start, out - start);
}

static void probe_sent(void *data, struct sk_buff *skb)
{
	record_packet(data, skb, skb_network_offset(skb));
}

/* The link header has been pulled, but the network header is not yet marked. */
static void probe_received(void *data, struct sk_buff *skb)
{
	record_packet(data, skb, 0);
}

void TP_UNIT(void)
{
	TP_ADD_HAND_WRITTEN("net", net_dev_queue, probe_sent, &payload);
	TP_ADD_HAND_WRITTEN("net", netif_receive_skb, probe_received, &payload);
	TP_ADD_HAND_WRITTEN("net", netif_rx, probe_received, &payload);
}
