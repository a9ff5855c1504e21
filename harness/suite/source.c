#include "suite/source.h"

#include "base/memory.h"

void irg_source_free(irg_source *source) {
  free(source->path);
  free(source->name);
  free(source->folder);
  free(source->address);
  free(source->failure);
  irg_strings_free(&source->parameters);
}

void irg_sources_free(irg_sources *sources) {
  for (int i = 0; i < sources->count; i++) irg_source_free(&sources->items[i]);
  free(sources->items);
  *sources = (irg_sources){0};
}

irg_case_options irg_options_for_source(const irg_case_options *flags, const irg_source *source) {
  irg_case_options options = *flags;
  options.folder = source->folder;
  if (!options.dim) options.dim = source->dim;
  options.bounds = irg_bounds_or(flags->bounds, source->bounds);
  options.numerics |= source->numerics;
  for (int i = 0; !flags->parameters[0] && i < source->parameters.count; i++)
    options.parameters[i] = source->parameters.items[i];
  return options;
}
