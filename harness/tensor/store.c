#include "tensor/store.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/parallel.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25  // Linux has had it for longer than the C library.
#endif

enum {
  HUGE_PAGE_BYTES = 1 << 21,
  LEAST_STORED_BYTES = 1 << 16,  // Of one tensor.
  LEAST_STORE_BYTES = 1 << 25,
  ALIGNMENT = 64,
  COPY_GRAIN_BYTES = 1 << 21,
};

// 0 for a tensor that stays in the heap.
static size_t room_for(irg_tensor_request request) {
  if (!request.shape) return 0;
  size_t bytes = (size_t)irg_shape_count(request.shape) * irg_element_bytes(request.element);
  return bytes < LEAST_STORED_BYTES ? 0 : IRG_CEIL_DIV(bytes, ALIGNMENT) * ALIGNMENT;
}

static size_t store_bytes(const irg_tensor_request *requests, int count) {
  size_t bytes = 0;
  for (int i = 0; i < count; i++) bytes += room_for(requests[i]);
  return bytes < LEAST_STORE_BYTES ? 0 : bytes;
}

void *irg_store_map(int memfd, size_t bytes, int protection, int flags) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), length = IRG_CEIL_DIV(bytes, page) * page;
  char *room = mmap(NULL, length + HUGE_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return room;
  size_t skipped = -(uintptr_t)room % HUGE_PAGE_BYTES;
  void *data = mmap(room + skipped, length, protection, flags | MAP_FIXED, memfd, 0);
  if (data == MAP_FAILED) munmap(room + skipped, length);
  if (skipped) munmap(room, skipped);
  munmap(room + skipped + length, HUGE_PAGE_BYTES - skipped);
  return data;
}

// The seals leave this mapping the only way to write.
static irg_tensor *new_store(size_t bytes, irg_error *error) {
  int memfd = memfd_create("irgate-store", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  void *data = memfd >= 0 && ftruncate(memfd, (off_t)bytes) == 0
                   ? irg_store_map(memfd, bytes, PROT_READ | PROT_WRITE, MAP_SHARED)
                   : MAP_FAILED;
  if (data != MAP_FAILED &&
      fcntl(memfd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0) {
    irg_tensor *store = irg_tensor_borrow(IRG_U8, &(irg_shape){1, {(int64_t)bytes}}, data);
    store->is_mapped = true;
    store->memfd = memfd;
    return store;
  }
  irg_fail(error, "cannot share %zu MiB of tensors: %s", bytes >> 20,
           errno == EFBIG ? "they are larger than `ulimit -f` allows" : strerror(errno));
  if (data != MAP_FAILED) munmap(data, bytes);
  if (memfd >= 0) close(memfd);
  return NULL;
}

bool irg_store_allocate(const irg_tensor_request *requests, int count, irg_tensor **out_tensors,
                        irg_error *error) {
  for (int i = 0; i < count; i++) {
    if (requests[i].shape && !irg_tensor_check_size(requests[i].element, requests[i].shape, error))
      return irg_fail_within(error, "input %d", i);
  }
  size_t bytes = store_bytes(requests, count), used = 0;
  irg_tensor *store = bytes ? new_store(bytes, error) : NULL;
  bool ok = store || !bytes;
  for (int i = 0; ok && i < count; i++) {
    irg_tensor_request request = requests[i];
    if (store && room_for(request)) {
      out_tensors[i] =
          irg_tensor_within(store, request.element, request.shape, (char *)store->data + used);
      used += room_for(request);
    } else if (request.shape) {
      out_tensors[i] = irg_tensor_new(request.element, request.shape, error);
      ok = out_tensors[i] || irg_fail_within(error, "input %d", i);
    }
  }
  irg_tensor_release(store);
  return ok;
}

// For the whole pages among the bytes. It is only advice, so a kernel may refuse it.
static void advise(char *first, const char *end, int advice) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  first += -(uintptr_t)first % page;
  if (first < end) madvise(first, (size_t)(end - first) / page * page, advice);
}

void irg_store_prepare(irg_tensor *tensor, int64_t first, int64_t end) {
  const irg_tensor *store = irg_store_of(tensor);
  if (!store) return;
  // Shared memory has small pages, but one that exists can be made part of a huge one.
  char *start = irg_tensor_at(tensor, first), *stop = irg_tensor_at(tensor, end);
  for (char *huge = start - (uintptr_t)start % HUGE_PAGE_BYTES;
       huge < stop && (char *)irg_tensor_at(store, store->count) - huge >= HUGE_PAGE_BYTES;
       huge += HUGE_PAGE_BYTES) {
    madvise(huge, 1, MADV_POPULATE_WRITE);
    madvise(huge, HUGE_PAGE_BYTES, MADV_COLLAPSE);
  }
  advise(start, stop, MADV_POPULATE_WRITE);
}

typedef struct {
  const irg_tensor *from;
  irg_tensor *to;
} move;

// The pages of a mapped file can be read again, should anything still need them.
static void move_range(void *context, int64_t first, int64_t end) {
  const move *self = context;
  char *source = irg_tensor_at(self->from, first), *source_end = irg_tensor_at(self->from, end);
  irg_store_prepare(self->to, first, end);
  memcpy(irg_tensor_at(self->to, first), source, (size_t)(source_end - source));
  if (self->from->owner && self->from->owner->is_mapped) advise(source, source_end, MADV_DONTNEED);
}

bool irg_tensors_detach(irg_tensor **tensors, int count, irg_error *error) {
  for (int i = 0; i < count; i++) {
    const irg_tensor *owner = tensors[i] ? tensors[i]->owner : NULL;
    if (!owner || !owner->is_mapped || irg_store_of(tensors[i])) continue;
    irg_tensor *copy = irg_tensor_clone(tensors[i], error);
    IRG_TRY(copy);
    irg_tensor_release(tensors[i]);
    tensors[i] = copy;
  }
  return true;
}

bool irg_store_gather(irg_tensor **tensors, int count, irg_error *error) {
  irg_tensor_request *requests = IRG_NEW(irg_tensor_request, count);
  for (int i = 0; i < count; i++) {
    if (tensors[i]) requests[i] = (irg_tensor_request){tensors[i]->element, &tensors[i]->shape};
    if (!room_for(requests[i])) requests[i].shape = NULL;
  }
  irg_tensor **copies = IRG_NEW(irg_tensor *, count);
  bool ok = !store_bytes(requests, count) || irg_store_allocate(requests, count, copies, error);
  for (int i = 0; ok && i < count; i++) {
    if (!copies[i]) continue;
    irg_share_out(copies[i]->count, COPY_GRAIN_BYTES / irg_element_bytes(copies[i]->element),
                  move_range, &(move){tensors[i], copies[i]});
    irg_tensor_release(tensors[i]);
    tensors[i] = irg_tensor_retain(copies[i]);
    if (irg_tensor_bytes(copies[i]) >= COPY_GRAIN_BYTES) malloc_trim(0);
  }
  irg_tensors_free(copies, count);
  free(requests);
  return ok && irg_tensors_detach(tensors, count, error);
}
