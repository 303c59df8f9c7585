# SPDX-License-Identifier: GPL-2.0
# Reads what pahole prints of a structure. Writes one that has only the members in
# "wanted", each at its true offset. It writes nothing unless it finds them all.

BEGIN { count = split(wanted, names) }

/^struct .* \{$/ { heading = $0 }

# A member of the structure itself, and no bit field: "TYPE NAME; /* OFFSET SIZE */".
/^\t[a-z].*; *\/\* *[0-9]+ +[0-9]+ \*\/$/ {
	offset = $(NF - 2)
	sub(/;.*/, "")
	member[$NF] = sprintf("struct __packed { char before_%s[%d]; %s; };", $NF, offset, $0)
}

END {
	for (i = 1; i <= count; i++)
		if (!(names[i] in member))
			exit
	print heading " union {"
	for (i = 1; i <= count; i++)
		print member[names[i]]
	print "}; };"
}
