// SPDX-License-Identifier: GPL-2.0
/* Whether a trace would survive a reset. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/client/catalogue.h"
#include "tools/client/status.h"
#include "tools/doctor/ask.h"
#include "tools/doctor/checks.h"
#include "tools/units.h"

/* The kernel sets it at each boot, under CONFIG_RESET_ATTACK_MITIGATION. */
#define WIPE_VARIABLE \
	"/sys/firmware/efi/efivars/MemoryOverwriteRequestControl-e20939be-32d4-41be-a150-897f85d49829"

/* Its one byte follows four of attributes. */
static bool firmware_is_told_to_wipe(void)
{
	int fd = open(WIPE_VARIABLE, O_RDONLY | O_CLOEXEC);
	uint8_t bytes[5];
	bool is_told = read(fd, bytes, sizeof(bytes)) == sizeof(bytes) &&
		       bytes[4] & 1;

	close(fd);
	return is_told;
}

struct finding check_reserve(void)
{
	int tracer = is_module_loaded() ?
			     open(KTRAIL_CONTROL_PATH, O_RDWR | O_CLOEXEC) :
			     -1;
	static struct ktrail_abi_status status;
	bool is_asked = *ask_command(
		"grep -o ktrail.reserve= /proc/cmdline; cat /sys/module/ktrail/parameters/reserve");

	ioctl(tracer, KTRAIL_STATUS, &status);
	close(tracer);
	if (*status.refusal)
		return FINDING(
			WARNING,
			text_of("no trace will survive a reset, since reserve= is refused: %s",
				status.refusal),
			NULL);
	if (!is_asked)
		return ALL_WELL(
			"no memory is reserved, so traces end with a reset");
	if (firmware_is_told_to_wipe())
		return FINDING(
			WARNING,
			"the firmware is told to wipe all memory at the next reset, which guards keys but loses the trace",
			"sudo chattr -i " WIPE_VARIABLE
			"; printf '\\7\\0\\0\\0\\0' | sudo tee " WIPE_VARIABLE
			"  # at each boot");
	if (!status.reserved_size)
		return FINDING(
			UNKNOWN,
			"only the loaded module can tell root whether reserve= is usable",
			"sudo modprobe ktrail; sudo ktrail doctor");
	return ALL_WELL(
		text_of("%s are reserved for traces that survive a reset",
			spell_size(status.reserved_size).text));
}
