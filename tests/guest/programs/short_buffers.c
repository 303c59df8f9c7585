// SPDX-License-Identifier: GPL-2.0
/* Calls whose buffers are too short, or cannot be read. A secret follows each. */
#define _GNU_SOURCE
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "client.h"

#define NOWHERE ((void *)8)
#define SECRET "hush-hush"

static void accept_into(socklen_t room, const void *client_name, socklen_t size)
{
	const struct sockaddr *name = client_name;
	int server = MUST(socket(name->sa_family, SOCK_STREAM, 0));
	int client = MUST(socket(name->sa_family, SOCK_STREAM, 0));
	struct sockaddr_storage place = { .ss_family = name->sa_family };
	socklen_t length = sizeof(place);
	char buffer[200] = "";

	/* Any port, or any abstract name. */
	MUST(bind(server, (void *)&place,
		  name->sa_family == AF_UNIX ? sizeof(sa_family_t) : size));
	MUST(listen(server, 1));
	MUST(getsockname(server, (void *)&place, &length));
	MUST(bind(client, name, size));
	MUST(connect(client, (void *)&place, length));

	strcpy(buffer + room, SECRET);
	MUST(accept4(server, (void *)buffer, &room, 0));
	accept4(-1, (void *)buffer, NOWHERE, 0);
}

int main(void)
{
	const struct sockaddr_un local = { AF_UNIX, "\0the client's name" };
	const struct sockaddr_in remote = {
		AF_INET, 0, { htonl(0x7f000005) }, ""
	};
	struct epoll_event zeros = {};

	accept_into(4, &local,
		    sizeof(sa_family_t) + 1 + strlen(local.sun_path + 1));
	accept_into(4, &remote, sizeof(remote));
	epoll_ctl(-1, EPOLL_CTL_ADD, 0, &zeros);
	epoll_ctl(-1, EPOLL_CTL_ADD, 0, NOWHERE);
	connect(-1, NOWHERE, sizeof(remote));
	return 0;
}
