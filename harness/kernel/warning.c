#include "kernel/warning.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tensor/float_codec.h"

bool irg_warnings_admit(const irg_warnings *warnings, irg_location location) {
  for (int i = 0; i < warnings->count; i++) {
    irg_location known = warnings->items[i].location;
    if (known.line == location.line && known.column == location.column) return false;
  }
  return warnings->count < IRG_MOST_WARNINGS;
}

void irg_warnings_add(irg_warnings *warnings, irg_location location, const char *format, ...) {
  if (!irg_warnings_admit(warnings, location)) return;
  irg_error warning = {.location = location};
  IRG_FORMAT_INTO(warning.message, format);
  if (warnings->count + 1 == IRG_MOST_WARNINGS) {
    size_t used = strlen(warning.message);
    snprintf(warning.message + used, sizeof warning.message - used, "; no more ops are listed");
  }
  IRG_PUSH(*warnings, warning);
}

char *irg_warning_explain(const irg_document *document, irg_location location,
                          const char *message) {
  static const char severity[] = ": error: ";
  irg_error error;
  irg_error_set(&error, IRG_ERROR_INVALID, "%s", message);
  irg_error_locate(&error, location);
  irg_document_explain(document, &error);
  size_t path_length = IRG_MIN(strlen(document->path), strlen(error.message));
  const char *found = strstr(error.message + path_length, severity);
  if (!found) return irg_duplicate(error.message);
  return irg_format("%.*s: warning: %s", (int)(found - error.message), error.message,
                    found + strlen(severity));
}

void irg_describe_misfit(double value, irg_element element, irg_text *text) {
  if (isinf(value)) {
    irg_text_format(text, "%s has no infinity", irg_element_name(element));
  } else {
    irg_text_format(text, "the largest %s is %g", irg_element_name(element),
                    irg_float_largest(element));
  }
}

void irg_describe_nan_source(const double *operands, int count, bool converts, irg_element result,
                             irg_text *text) {
  for (int i = 0; i < count; i++) {
    irg_text_format(text, "%s%g", i == 0 ? " from " : i + 1 < count ? ", " : " and ", operands[i]);
  }
  if (!converts || count != 1 || fabs(operands[0]) <= irg_float_largest(result)) return;
  irg_text_append(text, ": ");
  irg_describe_misfit(operands[0], result, text);
}
