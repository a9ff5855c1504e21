#include "run/shared_tensors.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "tensor/store.h"

enum {
  ALIGNMENT = 64,
  SIZE_SEALS = F_SEAL_GROW | F_SEAL_SHRINK,
  SEALS = F_SEAL_WRITE | SIZE_SEALS
};

// The file holds the number of tensors, an entry for each, and then their data.
typedef struct {
  irg_element element;
  irg_shape shape;
  size_t offset;
  int64_t is_in_store;
} entry;

typedef struct {
  size_t count;
  entry entries[];
} directory;

static size_t align(size_t offset) { return IRG_CEIL_DIV(offset, ALIGNMENT) * ALIGNMENT; }

// Writing, unlike filling a mapping, does not count the data twice in this process's memory.
static bool write_at(int file, const char *bytes, size_t count, size_t offset) {
  for (size_t done = 0; done < count;) {
    ssize_t written = pwrite(file, bytes + done, count - done, (off_t)(offset + done));
    if (written < 0 && errno != EINTR) return false;
    done += IRG_MAX(written, 0);
  }
  return true;
}

static bool fill(int file, irg_tensor *const *tensors, int count, const irg_tensor *store) {
  size_t directory_bytes = sizeof(directory) + count * sizeof(entry);
  directory *listing = irg_allocate(1, directory_bytes);
  listing->count = count;
  size_t end = align(directory_bytes);
  bool ok = true;
  for (int i = 0; ok && i < count; i++) {
    size_t offset = store && irg_store_of(tensors[i]) == store
                        ? (size_t)((char *)tensors[i]->data - (char *)store->data)
                        : SIZE_MAX;
    bool is_in_store = offset % ALIGNMENT == 0;
    listing->entries[i] =
        (entry){tensors[i]->element, tensors[i]->shape, is_in_store ? offset : end, is_in_store};
    if (is_in_store) continue;
    ok = write_at(file, tensors[i]->data, irg_tensor_bytes(tensors[i]), end);
    end = align(end + irg_tensor_bytes(tensors[i]));
  }
  ok = ok && write_at(file, (const char *)listing, directory_bytes, 0);
  free(listing);
  return ok && ftruncate(file, (off_t)end) == 0 && fcntl(file, F_ADD_SEALS, SEALS) == 0;
}

static const irg_tensor *largest_store(irg_tensor *const *tensors, int count) {
  const irg_tensor *largest = NULL;
  for (int i = 0; i < count; i++) {
    const irg_tensor *store = irg_store_of(tensors[i]);
    if (store && (!largest || store->count > largest->count)) largest = store;
  }
  return largest;
}

bool irg_shared_tensors_write(irg_tensor *const *tensors, int count, int *out_memfd, int *out_store,
                              irg_error *error) {
  const irg_tensor *store = out_store ? largest_store(tensors, count) : NULL;
  if (out_store) *out_store = store ? fcntl(store->memfd, F_DUPFD_CLOEXEC, 0) : IRG_NO_MEMFD;
  *out_memfd = memfd_create("irgate-tensors", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (*out_memfd >= 0 && (!store || *out_store >= 0) && fill(*out_memfd, tensors, count, store))
    return true;
  irg_fail(error, "cannot share tensors: %s",
           errno == EFBIG ? "they are larger than `ulimit -f` allows" : strerror(errno));
  irg_memfd_close(out_memfd);
  if (out_store) irg_memfd_close(out_store);
  return false;
}

void irg_memfd_close(int *memfd) {
  if (*memfd >= 0) close(*memfd);
  *memfd = IRG_NO_MEMFD;
}

static bool entry_fits(const entry *item, size_t memfd_bytes) {
  if ((unsigned)item->element >= IRG_ELEMENT_COUNT) return false;
  if (item->shape.rank < 0 || item->shape.rank > IRG_MAX_RANK) return false;
  if (!irg_shape_is_sane(&item->shape) || !irg_shape_is_static(&item->shape)) return false;
  size_t bytes = irg_shape_count(&item->shape) * irg_element_bytes(item->element);
  return item->offset % ALIGNMENT == 0 && item->offset <= memfd_bytes &&
         bytes <= memfd_bytes - item->offset;
}

static bool borrow_tensors(irg_shared_tensors *contents) {
  const directory *listing = (const void *)contents->own.data;
  IRG_TRY(listing->count <= (contents->own.length - sizeof *listing) / sizeof(entry));
  contents->tensors = IRG_NEW(irg_tensor *, listing->count);
  for (size_t i = 0; i < listing->count; i++) {
    const entry *item = &listing->entries[i];
    irg_view file = item->is_in_store ? contents->store : contents->own;
    IRG_TRY(file.data && entry_fits(item, file.length));
    contents->tensors[contents->count++] =
        irg_tensor_borrow(item->element, &item->shape, file.data + item->offset);
  }
  return true;
}

static bool map_sealed(int memfd, int wanted_seals, irg_view *out_bytes, irg_error *error) {
  struct stat status;
  int seals = fcntl(memfd, F_GET_SEALS);
  if (seals < 0 || (seals & wanted_seals) != wanted_seals || fstat(memfd, &status) != 0 ||
      (size_t)status.st_size < sizeof(directory)) {
    return irg_fail(error, "the shared tensors are missing or not sealed");
  }
  void *mapping = irg_store_map(memfd, status.st_size, PROT_READ, MAP_PRIVATE);
  if (mapping == MAP_FAILED) return irg_fail(error, "cannot map tensors: %s", strerror(errno));
  *out_bytes = (irg_view){mapping, (size_t)status.st_size};
  return true;
}

bool irg_shared_tensors_map(int memfd, int store, irg_shared_tensors *out_contents,
                            irg_error *error) {
  *out_contents = (irg_shared_tensors){0};
  IRG_TRY(map_sealed(memfd, SEALS, &out_contents->own, error));
  IRG_TRY(store == IRG_NO_MEMFD || map_sealed(store, SIZE_SEALS, &out_contents->store, error));
  return borrow_tensors(out_contents) || irg_fail(error, "the shared tensors are damaged");
}

bool irg_map_outputs(int memfd, int count, irg_shared_tensors *out_outputs, irg_error *error) {
  return irg_shared_tensors_map(memfd, IRG_NO_MEMFD, out_outputs, error) &&
         (out_outputs->count == count ||
          irg_fail(error, "the backend gave %d outputs, not %d", out_outputs->count, count));
}

void irg_shared_tensors_free(irg_shared_tensors *contents) {
  irg_tensors_free(contents->tensors, contents->count);
  if (contents->own.data) munmap((void *)contents->own.data, contents->own.length);
  if (contents->store.data) munmap((void *)contents->store.data, contents->store.length);
  *contents = (irg_shared_tensors){0};
}
