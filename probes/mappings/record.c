// SPDX-License-Identifier: GPL-2.0
#include <linux/highmem.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include <ktrail/notes.h>

#include "lib/build_id.h"
#include "probes/mappings/mappings.h"
#include "src/base/compat/compat.h"

/* The lock is mostly held for moments. What is passed over is described once it is seen. */
#define LOCK_TRIES 3

/* Its three texts follow. */
struct mapping {
	s32 pid;
	unsigned long start;
	unsigned long end;
	u64 offset;
	u8 is_new;
} __packed;

static const struct ctf_field fields[] = {
	{ "pid", CTF_SINT(32) },
	{ "start", CTF_HEX(BITS_PER_LONG) },
	{ "end", CTF_HEX(BITS_PER_LONG) },
	{ "offset", CTF_HEX(64) },
	{ "is_new", CTF_UINT(8) },
	{ "build_id", CTF_TEXT },
	{ "stamp", CTF_TEXT },
	{ "path", CTF_TEXT },
};

struct ktrail_event kt_mapping_event = {
	.names = { .name = "ktrail_mapping", .is_on_request = true },
	.payload = CTF_STRUCT_OF(fields),
	.concern = KTRAIL_CONCERNS_THREAD,
	.tid_at = offsetof(struct mapping, pid),
};

/* Only from the page cache: reading a file can take as long as its server likes. */
static void read_build_id(char id[BUILD_ID_TEXT_SIZE], struct file *file)
{
	struct page *page = find_get_page(file->f_mapping, 0);
	void *bytes;

	if (!page)
		return;
	if (PageUptodate(page) && !PageHWPoison(page)) {
		bytes = kmap_atomic(page);
		kt_build_id_of_file(id, bytes, PAGE_SIZE);
		kunmap_atomic(bytes);
	}
	put_page(page);
}

/* What tells a file from others: its build id or, without one, a stamp. */
struct identity {
	char text[BUILD_ID_TEXT_SIZE];
	bool is_build_id;
};

static void identify(struct identity *identity, struct file *file)
{
	struct inode *inode = file_inode(file);

	/* Reading a device's memory may have effects. */
	if (!S_ISREG(inode->i_mode))
		return;
	read_build_id(identity->text, file);
	identity->is_build_id = *identity->text;
	if (!identity->is_build_id)
		snprintf(identity->text, sizeof(identity->text),
			 KTRAIL_STAMP_FORMAT, (u64)inode->i_ino,
			 (u64)i_size_read(inode),
			 (u64)inode_get_mtime_sec(inode));
}

static const char *path_of(struct vm_area_struct *vma, char *room)
{
	const char *path = NULL;

	if (vma->vm_file)
		path = d_path(file_user_path(vma->vm_file), room, PATH_MAX);
	else if (vma->vm_ops && vma->vm_ops->name)
		path = vma->vm_ops->name(vma);
	return IS_ERR_OR_NULL(path) ? "" : path;
}

void kt_mapping_record(const struct mapper *mapper, struct vm_area_struct *vma)
{
	struct ktrail_event *event = &kt_mapping_event;
	struct identity identity = {};
	struct mapping *mapping;
	const char *path = "";
	char *at;

	if (!(vma->vm_flags & VM_EXEC))
		return;
	if (mapper->path) {
		path = path_of(vma, mapper->path);
		if (vma->vm_file)
			identify(&identity, vma->vm_file);
	}
	if (*identity.text)
		ktrail_offer_file(event, mapper->pid, vma->vm_file,
				  identity.text);

	mapping = ktrail_stage(event);
	if (!mapping)
		return;
	*mapping = (struct mapping){
		.pid = mapper->pid,
		.start = vma->vm_start,
		.end = vma->vm_end,
		.offset = vma->vm_file ? (u64)vma->vm_pgoff << PAGE_SHIFT : 0,
		.is_new = mapper->is_new,
	};
	at = (char *)(mapping + 1);
	at = kt_put_text(at, identity.is_build_id ? identity.text : "",
			 BUILD_ID_TEXT_SIZE);
	at = kt_put_text(at, identity.is_build_id ? "" : identity.text,
			 BUILD_ID_TEXT_SIZE);
	at = kt_put_text(at, path,
			 ktrail_event_room(event) - (at - (char *)mapping));
	ktrail_submit_state(mapper->session, event, mapping,
			    at - (char *)mapping);
}

struct mm_struct *kt_lock_memory_of(struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);

	/* Not mmap_read_trylock(), whose trace events the program did not cause. */
	if (!mm || down_read_trylock(&mm->mmap_lock))
		return mm;
	mmput_async(mm);
	return NULL;
}

/* The last reference closes the process's files, which may wait. */
void kt_unlock_memory(struct mm_struct *mm)
{
	up_read(&mm->mmap_lock);
	mmput_async(mm);
}

static void dump_process(struct mapper *mapper, struct task_struct *task)
{
	struct mm_struct *mm = kt_lock_memory_of(task);
	struct vm_area_struct *vma;
	unsigned int tries;

	for (tries = 1; !mm && READ_ONCE(task->mm) && tries < LOCK_TRIES;
	     tries++) {
		schedule_timeout_uninterruptible(1);
		mm = kt_lock_memory_of(task);
	}
	if (!mm)
		return;
	mapper->pid = task_tgid_nr(task);
	for (vma = find_vma(mm, 0); vma; vma = find_vma(mm, vma->vm_end)) {
		kt_mapping_record(mapper, vma);
		cond_resched();
	}
	kt_unlock_memory(mm);
}

int kt_mappings_dump(struct ktrail_session *session)
{
	struct mapper mapper = { session };
	struct task_struct *task;
	int id = 1;

	if (!ktrail_event_wanted(&kt_mapping_event))
		return 0;
	mapper.path = kmalloc(PATH_MAX, GFP_KERNEL);
	if (!mapper.path)
		return -ENOMEM;

	while ((task = kt_next_thread_from(&id))) {
		if (thread_group_leader(task) && !(task->flags & PF_KTHREAD) &&
		    ktrail_session_may_know(session, task))
			dump_process(&mapper, task);
		put_task_struct(task);
		cond_resched();
	}
	kfree(mapper.path);
	return 0;
}
