#include "compare/mismatch.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tensor/access.h"

double irg_distance(double a, double b) {
  if (a == b || (isnan(a) && isnan(b))) return 0;
  return isfinite(a) && isfinite(b) ? fmin(fabs(a - b), DBL_MAX) : INFINITY;
}

double irg_scalar_distance(const irg_tensor *a, const irg_tensor *b, int64_t position) {
  double distance = irg_distance(irg_tensor_number(a, position), irg_tensor_number(b, position));
  if (distance > 0 || irg_element_is(a->element, IRG_KIND_INEXACT)) return distance;
  uint64_t left, right;
  irg_tensor_load_integers(a, position, 1, &left);
  irg_tensor_load_integers(b, position, 1, &right);
  return (double)IRG_MIN(left - right, right - left);
}

double irg_share(double error, double bound) {
  if (error == 0) return 0;
  return bound > 0 && isfinite(error) ? error / bound : INFINITY;
}

void irg_verdict_measure(irg_verdict *verdict, double difference, double share) {
  if (isfinite(difference) && difference > verdict->max_abs) verdict->max_abs = difference;
  if (share > verdict->budget_used) verdict->budget_used = share;
}

void irg_verdict_say(irg_verdict *verdict, const char *format, ...) {
  static const char more[] = "\n...";
  if (irg_view_ends_with(irg_view_of(verdict->message), more)) return;
  char line[sizeof verdict->message / 2];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);

  size_t used = strlen(verdict->message);
  size_t room = sizeof verdict->message - used;
  if (1 + strlen(line) + sizeof more > room) {
    memcpy(verdict->message + used, more, sizeof more);
  } else {
    (void)snprintf(verdict->message + used, room, "%s%s", used ? "\n" : "", line);
  }
}

static bool is_worse(irg_miss a, irg_miss b) {
  return a.share > b.share || (a.share == b.share && a.difference > b.difference);
}

void irg_mismatches_add(irg_mismatches *mismatches, int64_t position, double share) {
  bool is_complex = irg_element_is(mismatches->actual->element, IRG_KIND_COMPLEX);
  irg_miss miss = {is_complex ? position / 2 : position, share,
                   irg_scalar_distance(mismatches->actual, mismatches->expected, position)};
  if (mismatches->count && miss.element == mismatches->last_element) return;
  mismatches->last_element = miss.element;

  int64_t place = IRG_MIN(mismatches->count, IRG_WORST_SHOWN);
  mismatches->count++;
  for (; place > 0 && is_worse(miss, mismatches->worst[place - 1]); place--) {
    if (place < IRG_WORST_SHOWN) mismatches->worst[place] = mismatches->worst[place - 1];
  }
  if (place < IRG_WORST_SHOWN) mismatches->worst[place] = miss;
}

void irg_mismatches_report(const irg_mismatches *mismatches, const char *subject,
                           const char *complaint, irg_verdict *verdict) {
  if (!mismatches->count) return;
  const irg_tensor *actual = mismatches->actual;
  verdict->status = IRG_STATUS_FAIL;
  irg_verdict_say(verdict, "%s (%s): %" PRId64 " of %" PRId64 " elements %s", subject,
                  irg_tensor_label(actual).text, mismatches->count, actual->count, complaint);
  for (int i = 0; i < IRG_MIN(mismatches->count, IRG_WORST_SHOWN); i++) {
    irg_miss miss = mismatches->worst[i];
    char excess[48] = "";
    if (isfinite(miss.share)) {
      (void)snprintf(excess, sizeof excess, " (%.3g times the bound)", miss.share);
    }
    irg_verdict_say(verdict, "  %s: got %s, expected %s%s",
                    irg_position_label(&actual->shape, miss.element).text,
                    irg_tensor_element_label(actual, miss.element).text,
                    irg_tensor_element_label(mismatches->expected, miss.element).text, excess);
  }
}

bool irg_verdict_require_type(irg_verdict *verdict, const char *subject, const irg_tensor *actual,
                              irg_element element, const irg_shape *shape) {
  if (actual->element == element && irg_shapes_agree(&actual->shape, shape)) return true;
  verdict->status = IRG_STATUS_FAIL;
  verdict->budget_used = INFINITY;
  irg_verdict_say(verdict, "%s: got %s, expected %s", subject, irg_tensor_label(actual).text,
                  irg_tensor_type_label(element, shape).text);
  return false;
}
