#include "triage/dump_program.h"

#include <string.h>

#include "verdict/tolerance.h"

// A message about a dump's own lines would mislead.
static bool keep_cause(irg_error *error) {
  irg_view message = irg_view_of(error->message);
  message = irg_view_split(&message, '\n');
  const char *marker = irg_view_find(message, " error: ");
  if (marker)
    message = irg_view_between(marker + strlen(" error: "), message.data + message.length);
  char *cause = irg_format("%.*s", IRG_VIEW_ARGS(message));
  irg_fail(error, "%s", cause);
  free(cause);
  return false;
}

static const irg_function *choose_entry(const irg_module *module, const char *name) {
  const irg_function *named = name ? irg_module_find(module, name) : NULL;
  if (named) return named;
  int count = 0;
  const irg_function **entries = irg_module_entries(module, &count);
  const irg_function *first = count ? entries[0] : NULL;
  free(entries);
  return first;
}

bool irg_dump_program_read(irg_view text, const char *entry, irg_dump_program *out_self,
                           irg_error *error) {
  *out_self = (irg_dump_program){0};
  if (!irg_document_parse("dump", text, &out_self->document, error)) return keep_cause(error);
  const irg_found_module *found = out_self->document.modules.items;
  if (!found->module) {
    *error = *found->failure;
    return keep_cause(error);
  }
  out_self->entry = choose_entry(found->module, entry);
  if (!out_self->entry) return irg_fail(error, "it has no function to run");
  return irg_program_extract(found->module, out_self->entry, &out_self->program, error) ||
         keep_cause(error);
}

char *irg_named_weight_key(irg_weight_name name, const irg_type *type) {
  return irg_format("%s::%s %s", name.scope, name.key, irg_type_label(type).text);
}

char *irg_weight_key(const irg_document *document, const irg_program *program, int input) {
  const irg_program_input *facts = &program->inputs.items[input];
  irg_label type = irg_type_label(irg_program_input_type(program, input));
  if (facts->name.key)
    return irg_named_weight_key(facts->name, irg_program_input_type(program, input));
  if (strcmp(document->modules.items->format, "hlo") != 0) return irg_duplicate(type.text);
  char *excerpt = irg_document_excerpt(document, (irg_location){facts->location.line, 1});
  irg_view line = irg_view_trim(irg_view_of(excerpt));
  irg_view_consume(&line, "ROOT ");
  irg_view name = irg_view_split(&line, ' ');
  char *key = irg_format("%.*s %s", IRG_VIEW_ARGS(name), type.text);
  free(excerpt);
  return key;
}

// MLIR's passes make integers signless.
static bool holds_alike(irg_element a, irg_element b) {
  return a == b || (irg_element_is(a, IRG_KIND_INTEGER) && irg_element_is(b, IRG_KIND_INTEGER) &&
                    irg_elements[a].bits == irg_elements[b].bits);
}

static bool fits(irg_element element, const irg_shape *shape, const irg_type *type) {
  return holds_alike(element, type->element) && irg_shapes_agree(shape, &type->shape);
}

static irg_tensor *seen_as(irg_tensor *tensor, irg_element element) {
  return irg_tensor_within(tensor, element, &tensor->shape, tensor->data);
}

static irg_tensor *find_weight(const irg_dump_program *self, const irg_forebear *forebear,
                               int input) {
  char *key = irg_weight_key(&self->document, &self->program, input);
  irg_tensor *found = NULL;
  for (int i = 0; forebear->weight_keys && !found && i < forebear->subgraph->inputs.count; i++) {
    if (forebear->weight_keys[i] && strcmp(forebear->weight_keys[i], key) == 0)
      found = forebear->subgraph->inputs.items[i];
  }
  free(key);
  return found;
}

static bool check_results(const irg_program *program, const irg_function *before,
                          irg_error *error) {
  bool is_same = program->main->body.yield_count == before->body.yield_count;
  for (int i = 0; is_same && i < before->body.yield_count; i++) {
    const irg_type *type = before->types[before->body.yields[i]];
    is_same = fits(type->element, &type->shape, irg_program_output_type(program, i));
  }
  return is_same || irg_fail(error, "it has other results");
}

bool irg_dump_program_bind(irg_dump_program *self, const irg_forebear *forebear, irg_error *error) {
  const irg_program *program = &self->program;
  const irg_subgraph *before = forebear->subgraph;
  IRG_TRY(check_results(program, before->function, error));
  irg_subgraph_free(&self->subgraph);
  irg_subgraph_begin(&self->subgraph);
  *self->subgraph.function = *program->main;
  // A compiler that was given the weights as constants takes only the other inputs.
  bool takes_weights = program->argument_count == before->inputs.count;
  for (int i = 0, next = 0; i < program->inputs.count; i++) {
    irg_tensor *data = program->inputs.items[i].value;
    if (i < program->argument_count) {
      while (!takes_weights && next < before->inputs.count && before->is_weight.items[next]) next++;
      data = next < before->inputs.count ? before->inputs.items[next++] : NULL;
    } else if (!data && !(data = find_weight(self, forebear, i))) {
      return irg_fail(error, "it has a new constant, whose data is elided");
    }
    const irg_type *type = irg_program_input_type(program, i);
    if (!data || !fits(data->element, &data->shape, type))
      return irg_fail(error, "it takes other arguments");
    data = seen_as(data, type->element);
    irg_subgraph_add_input(&self->subgraph, data, i >= program->argument_count);
    irg_tensor_release(data);
  }
  return true;
}

bool irg_dump_program_run(const irg_dump_program *self, const irg_forebear *forebear,
                          const irg_reference_options *options, irg_tensor **out_outputs,
                          irg_error *error) {
  irg_reference *reference = irg_reference_compile(self->program.main, error);
  bool ok = reference &&
            irg_reference_run(reference, options, self->subgraph.inputs.items, out_outputs, error);
  irg_reference_free(reference);
  const irg_function *before = forebear->subgraph->function;
  for (int i = 0; ok && i < before->body.yield_count; i++) {
    irg_tensor *own = out_outputs[i];
    irg_element element = before->types[before->body.yields[i]]->element;
    out_outputs[i] = holds_alike(own->element, element) ? seen_as(own, element)
                                                        : irg_tensor_rounded(own, element, error);
    ok = out_outputs[i];
    irg_tensor_release(own);
  }
  return ok || keep_cause(error);
}

void irg_dump_program_free(irg_dump_program *self) {
  irg_subgraph_free(&self->subgraph);
  irg_program_free(&self->program);
  irg_document_free(&self->document);
}
