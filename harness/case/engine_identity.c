#include "case/engine_identity.h"

#include <link.h>
#include <string.h>
#include <sys/stat.h>

typedef ElfW(Nhdr) note_header;
typedef ElfW(Phdr) segment_header;

typedef struct {
  irg_text *text;
  int object_count;
  bool has_program;
} census;

static bool append_build_id(const char *notes, const segment_header *segment, irg_text *text) {
  size_t alignment = IRG_MAX(segment->p_align, 4);
  for (size_t at = 0; at + sizeof(note_header) <= segment->p_memsz;) {
    note_header note;
    memcpy(&note, notes + at, sizeof note);
    size_t id = IRG_CEIL_DIV(at + sizeof note + note.n_namesz, alignment) * alignment;
    if (note.n_type == NT_GNU_BUILD_ID && id + note.n_descsz <= segment->p_memsz) {
      for (size_t i = 0; i < note.n_descsz; i++) {
        irg_text_format(text, "%02x", (unsigned char)notes[id + i]);
      }
      return true;
    }
    at = IRG_CEIL_DIV(id + note.n_descsz, alignment) * alignment;
  }
  return false;
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  census *self = context;
  bool is_program = self->object_count++ == 0, has_id = false;
  // The kernel's own object has no path, and computes nothing.
  if (!is_program && !strchr(object->dlpi_name, '/')) return 0;
  irg_text_append(self->text, " ");
  for (int i = 0; i < object->dlpi_phnum && !has_id; i++) {
    const segment_header *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const char *notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
    has_id = append_build_id(notes, segment, self->text);
  }
  self->has_program |= is_program && has_id;
  struct stat status;
  if (!has_id && stat(object->dlpi_name, &status) == 0) {
    irg_text_format(self->text, "%jd@%jd", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
  }
  return 0;
}

bool irg_engine_identity(irg_text *text) {
  census self = {.text = text};
  dl_iterate_phdr(visit_object, &self);
  return self.has_program;
}
