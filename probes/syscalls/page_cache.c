// SPDX-License-Identifier: GPL-2.0
/*
 * A program's constants are mapped only when it first touches them, and anew in
 * each child. So a path is often in a page that the call itself will fault in.
 * A probe must not: a page can take as long as any user likes to arrive.
 */
#include "probes/syscalls/decoders.h"

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/userfaultfd_k.h>

/*
 * With map_pages(), the kernel itself would map the cached page without asking
 * the file system. A private copy, which may be swapped out, needs an anon_vma.
 */
static bool shows_page_cache(struct vm_area_struct *vma)
{
	return vma->vm_file && vma->vm_ops && vma->vm_ops->map_pages &&
	       vma->vm_flags & VM_READ && !vma->anon_vma &&
	       !userfaultfd_armed(vma);
}

static struct page *get_cached_page(unsigned long address)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct page *page = NULL;

	/*
	 * On PREEMPT_RT, the lookup could spin on a page that a preempted task has
	 * frozen, and freeing the page would sleep.
	 */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return NULL;

	/* Not mmap_read_trylock(), whose trace events the program did not cause. */
	if (!mm || !down_read_trylock(&mm->mmap_lock))
		return NULL;
	vma = find_vma(mm, address);
	if (vma && vma->vm_start <= address && shows_page_cache(vma))
		page = find_get_page(vma->vm_file->f_mapping,
				     vma->vm_pgoff +
					     ((address - vma->vm_start) >>
					      PAGE_SHIFT));
	up_read(&mm->mmap_lock);
	return page;
}

bool kt_syscall_read_page_cache(void *to, unsigned long address, size_t size)
{
	struct page *page = get_cached_page(untagged_addr(address));
	bool is_read;
	void *bytes;

	if (!page)
		return false;

	is_read = PageUptodate(page) && !PageHWPoison(page);
	if (is_read) {
		bytes = kmap_atomic(page);
		memcpy(to, bytes + offset_in_page(address), size);
		kunmap_atomic(bytes);
	}
	put_page(page);
	return is_read;
}
