// The words of a mismatch: enough to start debugging without running anything again.
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "tensor/access.h"
#include "verdict/pattern.h"

static bool is_inexact(const irg_mismatches *mismatches) {
  return irg_element_is(mismatches->actual->element, IRG_KIND_INEXACT);
}

// Many millions of ULP need no more digits than any other figure.
static void word_ulps(uint64_t ulps, irg_text *text) {
  if (ulps < 1000000) {
    irg_text_format(text, "%" PRIu64 " ULP", ulps);
  } else {
    irg_text_format(text, "%.3g ULP", (double)ulps);
  }
}

static void report_miss(const irg_mismatches *mismatches, irg_miss miss, irg_verdict *verdict) {
  const irg_tensor *actual = mismatches->actual, *expected = mismatches->expected;
  irg_text figures = {0};
  if (is_inexact(mismatches) && isfinite(miss.difference) && miss.difference > 0) {
    word_ulps(irg_ulp_distance(actual, expected, miss.position), &figures);
    double relative = miss.difference / fabs(irg_tensor_number(expected, miss.position));
    if (isfinite(relative)) irg_text_format(&figures, ", relative error %.2g", relative);
  }
  if (isfinite(miss.share)) {
    irg_text_format(&figures, "%s%.3g times the bound", figures.length ? ", " : "", miss.share);
  }
  irg_verdict_say(verdict, "  %s: got %s, expected %s%s%s%s",
                  irg_position_label(&actual->shape, miss.element).text,
                  irg_tensor_element_label(actual, miss.element).text,
                  irg_tensor_element_label(expected, miss.element).text, figures.length ? " (" : "",
                  figures.length ? figures.data : "", figures.length ? ")" : "");
  free(figures.data);
}

static void report_totals(const irg_mismatches *mismatches, irg_verdict *verdict) {
  int64_t nans[2] = {0}, infinities[2] = {0};
  double largest = 0, error = 0, size = 0;
  for (int64_t i = 0; i < irg_tensor_scalar_count(mismatches->actual); i++) {
    double pair[2] = {irg_tensor_number(mismatches->actual, i),
                      irg_tensor_number(mismatches->expected, i)};
    for (int side = 0; side < 2; side++) {
      nans[side] += isnan(pair[side]) != 0;
      infinities[side] += isinf(pair[side]) != 0;
    }
    if (!isfinite(pair[0]) || !isfinite(pair[1])) continue;
    double distance = irg_distance(pair[0], pair[1]);
    largest = fmax(largest, distance);
    error = hypot(error, distance);
    size = hypot(size, pair[1]);
  }
  irg_text line = {0};
  if (largest > 0) irg_text_format(&line, "largest difference %.3g; ", largest);
  if (isnormal(error / size)) irg_text_format(&line, "relative error in norm %.2g; ", error / size);
  irg_text_format(&line, "NaN: got %" PRId64 ", expected %" PRId64, nans[0], nans[1]);
  if (infinities[0] || infinities[1]) {
    irg_text_format(&line, "; infinite: got %" PRId64 ", expected %" PRId64, infinities[0],
                    infinities[1]);
  }
  irg_verdict_say(verdict, "  %s", line.data);
  free(line.data);
}

void irg_mismatches_detail(const irg_mismatches *mismatches, irg_verdict *verdict) {
  for (int i = 0; i < IRG_MIN(mismatches->count, IRG_WORST_SHOWN); i++) {
    report_miss(mismatches, mismatches->worst[i], verdict);
  }
  if (is_inexact(mismatches)) report_totals(mismatches, verdict);
  irg_describe_places(mismatches, verdict);
  irg_describe_values(mismatches, verdict);
}

void irg_mismatches_report(const irg_mismatches *mismatches, const char *subject,
                           const char *complaint, irg_verdict *verdict) {
  if (!mismatches->count) return;
  verdict->status = IRG_STATUS_FAIL;
  if (!subject) return;
  const irg_tensor *actual = mismatches->actual;
  irg_verdict_say(verdict, "%s (%s): %" PRId64 " of %" PRId64 " elements %s", subject,
                  irg_tensor_label(actual).text, mismatches->count, actual->count, complaint);
  irg_mismatches_detail(mismatches, verdict);
}
