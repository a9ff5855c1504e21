#include "reports/format/junit.h"

#include <string.h>

// A compiler's log can be long, and GitLab refuses a file of over 30 MB.
enum { LONGEST_HEADLINE = 400, LONGEST_BODY = 8000 };

// Valid UTF-8, but not XML: U+FFFE and U+FFFF.
static bool is_noncharacter(const char *at) {
  return strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0;
}

static void append_escaped(irg_text *xml, irg_view text, bool is_attribute) {
  irg_text printable = {0};
  irg_text_append_printable(&printable, text);
  for (size_t i = 0; i < printable.length; i++) {
    const char *at = printable.data + i;
    if (*at == '&') {
      irg_text_append(xml, "&amp;");
    } else if (*at == '<') {
      irg_text_append(xml, "&lt;");
    } else if (*at == '>') {
      irg_text_append(xml, "&gt;");
    } else if (is_attribute && (*at == '"' || *at == '\n')) {
      irg_text_append(xml, *at == '"' ? "&quot;" : "&#10;");
    } else if (is_noncharacter(at)) {
      irg_text_format(xml, "\\xEF\\xBF\\x%02X", (unsigned char)at[2]);
      i += 2;
    } else {
      *irg_text_extend(xml, 1) = *at;
    }
  }
  free(printable.data);
}

static void append_shortened(irg_text *xml, irg_view text, size_t limit, bool is_attribute) {
  irg_view head = irg_view_head(text, limit);
  append_escaped(xml, head, is_attribute);
  if (head.length < text.length) irg_text_append(xml, "…");
}

static void append_attribute(irg_text *xml, const char *name, const char *value) {
  irg_text_format(xml, " %s=\"", name);
  append_escaped(xml, irg_view_of(value), true);
  irg_text_append(xml, "\"");
}

static void append_counts(irg_text *xml, const int counts[IRG_JUNIT_OUTCOME_COUNT]) {
  int tests = 0;
  for (int i = 0; i < IRG_JUNIT_OUTCOME_COUNT; i++) tests += counts[i];
  irg_text_format(xml, " tests=\"%d\" failures=\"%d\" errors=\"%d\"", tests,
                  counts[IRG_JUNIT_FAILED], counts[IRG_JUNIT_BROKEN]);
}

static void close_suite(irg_junit *junit) {
  if (!junit->suite.name) return;
  irg_text *xml = &junit->closed_suites;
  irg_text_append(xml, "  <testsuite");
  append_attribute(xml, "name", junit->suite.name);
  append_counts(xml, junit->suite.counts);
  irg_text_format(xml, " skipped=\"%d\" time=\"%.3f\">\n", junit->suite.counts[IRG_JUNIT_SKIPPED],
                  junit->suite.seconds);
  if (junit->suite.properties.length) {
    irg_text_format(xml, "    <properties>\n%s    </properties>\n", junit->suite.properties.data);
  }
  if (junit->suite.tests.length) irg_text_append(xml, junit->suite.tests.data);
  irg_text_append(xml, "  </testsuite>\n");
  free(junit->suite.name);
  free(junit->suite.properties.data);
  free(junit->suite.tests.data);
  memset(&junit->suite, 0, sizeof junit->suite);
}

void irg_junit_begin_suite(irg_junit *junit, const char *name) {
  close_suite(junit);
  junit->suite.name = irg_duplicate(name);
}

void irg_junit_add_property(irg_junit *junit, const char *name, const char *value) {
  if (!value || !value[0]) return;
  irg_text *xml = &junit->suite.properties;
  irg_text_append(xml, "      <property");
  append_attribute(xml, "name", name);
  append_attribute(xml, "value", value);
  irg_text_append(xml, "/>\n");
}

static void append_identity(irg_junit *junit, const irg_junit_test *test) {
  irg_text identity = {0};
  append_attribute(&identity, "classname", test->class_name ? test->class_name : junit->suite.name);
  append_attribute(&identity, "name", test->name);
  irg_view key = irg_view_of(irg_arena_text(&junit->arena, identity.data, identity.length));
  int earlier = irg_map_get(&junit->name_uses, key);
  int uses = earlier == IRG_ABSENT ? 1 : earlier + 1;
  irg_map_put(&junit->name_uses, key, uses);
  if (uses > 1) {
    identity.length--;  // Back inside the quotes.
    irg_text_format(&identity, " (%d)\"", uses);
  }
  irg_text_append(&junit->suite.tests, identity.data);
  free(identity.data);
}

// Some readers show only the attribute and some only the body, so the headline is in both.
static void append_outcome(irg_text *xml, const irg_junit_test *test) {
  static const char *const elements[] = {[IRG_JUNIT_FAILED] = "failure",
                                         [IRG_JUNIT_BROKEN] = "error",
                                         [IRG_JUNIT_SKIPPED] = "skipped"};
  irg_view message = irg_view_of(test->message ? test->message : "");
  irg_view lines = message;
  irg_text_format(xml, "      <%s", elements[test->outcome]);
  if (test->type && test->outcome != IRG_JUNIT_SKIPPED) append_attribute(xml, "type", test->type);
  irg_text_append(xml, " message=\"");
  append_shortened(xml, irg_view_split(&lines, '\n'), LONGEST_HEADLINE, true);
  irg_text_append(xml, "\">");
  append_shortened(xml, message, LONGEST_BODY, false);
  irg_text_format(xml, "</%s>\n", elements[test->outcome]);
}

void irg_junit_add_test(irg_junit *junit, const irg_junit_test *test) {
  junit->counts[test->outcome]++;
  junit->suite.counts[test->outcome]++;
  junit->suite.seconds += test->seconds;
  irg_text *xml = &junit->suite.tests;
  irg_text_append(xml, "    <testcase");
  append_identity(junit, test);
  irg_text_format(xml, " time=\"%.6f\"", test->seconds);
  bool has_output = test->output && test->output[0];
  if (test->outcome == IRG_JUNIT_PASSED && !has_output) {
    irg_text_append(xml, "/>\n");
    return;
  }
  irg_text_append(xml, ">\n");
  if (test->outcome != IRG_JUNIT_PASSED) append_outcome(xml, test);
  if (has_output) {
    irg_text_append(xml, "      <system-out>");
    append_shortened(xml, irg_view_of(test->output), LONGEST_BODY, false);
    irg_text_append(xml, "</system-out>\n");
  }
  irg_text_append(xml, "    </testcase>\n");
}

void irg_junit_add_trouble(irg_junit *junit, const char *reason) {
  irg_junit_begin_suite(junit, "irgate");
  irg_junit_add_test(
      junit, &(irg_junit_test){.name = "command", .outcome = IRG_JUNIT_BROKEN, .message = reason});
}

char *irg_junit_finish(irg_junit *junit, const char *title) {
  close_suite(junit);
  irg_text xml = {0};
  irg_text_append(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
  append_attribute(&xml, "name", title);
  append_counts(&xml, junit->counts);
  irg_text_append(&xml, ">\n");
  if (junit->closed_suites.length) irg_text_append(&xml, junit->closed_suites.data);
  irg_text_append(&xml, "</testsuites>\n");
  free(junit->closed_suites.data);
  irg_map_free(&junit->name_uses);
  irg_arena_free(&junit->arena);
  *junit = (irg_junit){0};
  return irg_text_take(&xml);
}
