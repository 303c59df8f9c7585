# SPDX-License-Identifier: GPL-2.0
#
# Reads Module.symvers, then "nm -u" and "objdump -r" of a unit that was built
# with a section per function. Prints "CLASS REASON" for each function that
# needs, by itself or through others, a symbol which vmlinux does not export.
# CLASS is "*" for a function that is no class's probe.

# ".text.unlikely.f.cold", "f.part.0-0x4" and "f" are all the function f.
function function_of(name) {
	sub(/^\.text\.((unlikely|hot|startup)\.)?/, "", name)
	sub(/[-+.].*/, "", name)
	return name
}

function toc_entry(offset) {
	sub(/^(\.toc)?(\+0x)?0*/, "", offset)
	return "toc " offset
}

FILENAME == ARGV[1] {
	if ($3 == "vmlinux")
		exported[$2] = 1
	next
}

FILENAME == ARGV[2] {
	if (!($NF in exported) && $NF !~ /^(ktrail_|kt_|__this_module$)/)
		lacks[$NF] = $NF
	next
}

# Other sections name symbols that the link discards.
/^RELOCATION RECORDS FOR / {
	section = substr($4, 2, length($4) - 3)
	user = section ~ /^\.text\./ ? function_of(section) : ""
	next
}

# PowerPC reaches data through the entries of a table, which count as functions here.
section == ".toc" && $1 ~ /^[0-9a-f]+$/ {
	users[++uses] = toc_entry($1)
	used[uses] = function_of($3)
}

user != "" && $1 ~ /^[0-9a-f]+$/ {
	users[++uses] = user
	used[uses] = $3 ~ /^\.toc/ ? toc_entry($3) : function_of($3)
}

END {
	do {
		spread = 0
		for (i = 1; i <= uses; i++) {
			if ((used[i] in lacks) && !(users[i] in lacks)) {
				lacks[users[i]] = lacks[used[i]]
				faulty[++faults] = users[i]
				spread = 1
			}
		}
	} while (spread)

	for (i = 1; i <= faults; i++) {
		class = faulty[i]
		if (class ~ /^toc /)
			continue
		if (!sub(/^tp_probe_/, "", class))
			class = "*"
		print class, lacks[faulty[i]], "is not exported"
	}
}
