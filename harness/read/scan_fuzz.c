#include "base/fuzzing.h"
#include "base/log_noise.h"
#include "read/read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  irg_text text = {0};
  irg_text_append_view(&text, (irg_view){(const char *)data, size});
  irg_strip_log_noise(&text);
  irg_document document;
  irg_error error;
  bool ok = irg_document_parse("log", irg_text_view(&text), &document, &error);
  for (int i = 0; ok && i < document.modules.count; i++) {
    if (document.modules.items[i].failure)
      irg_document_explain(&document, document.modules.items[i].failure);
  }
  irg_document_free(&document);
  free(text.data);
  return 0;
}
