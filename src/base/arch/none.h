/* SPDX-License-Identifier: GPL-2.0 */
/* For an architecture that has no file of its own. */
