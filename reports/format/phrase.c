#include "reports/format/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

irg_phrase irg_phrase_of(const char *format, ...) {
  irg_phrase phrase;
  IRG_FORMAT_INTO(phrase.text, format);
  return phrase;
}

// Three significant digits, in units that are each 1,000 of the last.
static irg_phrase scaled(int64_t amount, const char *const units[4]) {
  double value = (double)amount;
  int unit = 0;
  for (; unit < 3 && value >= 999.5; unit++) value /= 1000;
  int decimals = unit == 0 ? 0 : (value < 9.995) + (value < 99.95);
  return irg_phrase_of("%.*f %s", decimals, value, units[unit]);
}

irg_phrase irg_duration_phrase(int64_t ns) {
  return scaled(ns, (const char *[]){"ns", "µs", "ms", "s"});
}

irg_phrase irg_bytes_phrase(int64_t bytes) {
  return scaled(bytes, (const char *[]){"B", "kB", "MB", "GB"});
}

irg_phrase irg_count_phrase(int64_t count, const char *noun) {
  return irg_phrase_of("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

irg_phrase irg_count_clause(int64_t count, const char *noun) {
  return count ? irg_phrase_of(", %s", irg_count_phrase(count, noun).text) : (irg_phrase){""};
}

irg_phrase irg_tally_phrase(const int counts[IRG_STATUS_COUNT]) {
  irg_phrase tally = {""};
  for (irg_status status = 0; status < IRG_STATUS_COUNT; status++) {
    if (counts[status] == 0) continue;
    tally = irg_phrase_of("%s%s%d %s", tally.text, tally.text[0] ? ", " : "", counts[status],
                          irg_status_name(status));
  }
  return tally.text[0] ? tally : irg_phrase_of("no results");
}

// Only a full hash is shortened: any other id may differ from the next in its last character.
irg_phrase irg_commit_phrase(const char *commit) {
  size_t length = strlen(commit);
  bool is_hash = length >= 40 && strspn(commit, "0123456789abcdef") == length;
  return irg_phrase_of(is_hash ? "%.12s" : "%s", commit);
}

irg_phrase irg_measure_phrase(irg_measure measure, double value) {
  irg_unit unit = irg_measures[measure].unit;
  if (isnan(value)) return (irg_phrase){""};
  if (unit == IRG_UNIT_SHARE) return irg_phrase_of("%.3g%%", 100 * value);
  if (unit == IRG_UNIT_NONE || value >= 0x1p62) return irg_phrase_of("%.7g", value);
  return (unit == IRG_UNIT_BYTES ? irg_bytes_phrase : irg_duration_phrase)(llround(value));
}

irg_phrase irg_measure_title(irg_measure measure, const char *metric) {
  return irg_phrase_of("%.100s", metric ? metric : irg_measures[measure].title);
}

irg_phrase irg_capitalized(irg_phrase phrase) {
  phrase.text[0] = (char)toupper((unsigned char)phrase.text[0]);
  return phrase;
}

irg_phrase irg_movement_phrase(irg_measure measure, const char *metric, double before,
                               double after) {
  double ratio = after / before;
  const char *verb = after < before ? "fell" : "rose";
  irg_phrase size = {""};
  if (measure != IRG_MEASURE_ACCURACY && before > 0 && after >= 0) {
    size = ratio < 3 ? irg_phrase_of(" %.1f%%,", 100 * fabs(ratio - 1))
                     : irg_phrase_of(" %.1f-fold,", ratio);
  }
  if (irg_is_against_control(measure, metric)) {
    return irg_phrase_of("latency %s%s from %.3f to %.3f times the control's", verb, size.text,
                         before, after);
  }
  return irg_phrase_of("%s %s%s from %s to %s%s", irg_measure_title(measure, metric).text, verb,
                       size.text, irg_measure_phrase(measure, before).text,
                       irg_measure_phrase(measure, after).text,
                       measure == IRG_MEASURE_ACCURACY ? " of the tolerance" : "");
}

irg_phrase irg_status_change_phrase(irg_status before, irg_status after, bool is_worse) {
  if (before != after)
    return irg_phrase_of("%s became %s", irg_status_name(before), irg_status_name(after));
  return irg_phrase_of(is_worse ? "a pass on hardware became an emulated pass"
                                : "an emulated pass became a pass on hardware");
}
