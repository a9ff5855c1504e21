#include "reports/format/markdown.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

enum { LONGEST_SPAN = 1000, LONGEST_BLOCK = 3000 };

static const char cut_notice[] =
    "\n*The rest is left out, to fit a CI summary. `--json` has all.*\n";

static char *printable(const char *text, size_t limit) {
  irg_view head = irg_view_head(irg_view_of(text), limit);
  irg_text result = {0};
  irg_text_append_printable(&result, head);
  if (text[head.length]) irg_text_append(&result, "…");
  return irg_text_take(&result);
}

// Whether the character would mean something where it is: anywhere, as part of a bare address, or
// at the start of a line, where it would open a list or a rule.
static bool needs_backslash(const char *text, const char *at, bool starts_line) {
  if (strchr("\\`*_[]<>&~$#", *at)) return true;
  if (*at == ':') return at[1] == '/';
  if (*at == '.' && at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0) return true;
  if (!starts_line || at != text + strspn(text, "0123456789")) return false;
  return strchr(at == text ? "-+=" : ".)", *at) != NULL;
}

static void append_escaped(irg_text *out, const char *text) {
  bool starts_line = out->length == 0;
  if (starts_line) text += strspn(text, " \n");  // An indent would open a code block.
  for (const char *at = text; *at; at++) {
    if (*at == '|') {
      irg_text_append(out, "&#124;");  // Parsers disagree on "\|" after a backslash.
      continue;
    }
    if (needs_backslash(text, at, starts_line)) irg_text_append(out, "\\");
    *irg_text_extend(out, 1) = *at == '\n' ? ' ' : *at;
  }
}

// Markdown's own delimiters are easier to read, but hold only around tame text.
static void append_styled(irg_text *out, irg_markdown_style style, const char *text) {
  size_t length = strlen(text);
  if (style == IRG_MARKDOWN_PLAIN) {
    append_escaped(out, text);
  } else if (style == IRG_MARKDOWN_CODE && !strpbrk(text, "`|\n") && text[0] != ' ' &&
             (out->length == 0 || out->data[out->length - 1] != '`')) {
    irg_text_format(out, "`%s`", text);
  } else if (style == IRG_MARKDOWN_BOLD && isalnum((unsigned char)text[0]) &&
             isalnum((unsigned char)text[length - 1])) {
    irg_text_append(out, "**");
    append_escaped(out, text);
    irg_text_append(out, "**");
  } else {
    const char *tag = style == IRG_MARKDOWN_CODE ? "code" : "strong";
    irg_text_format(out, "<%s>", tag);
    append_escaped(out, text);
    irg_text_format(out, "</%s>", tag);
  }
}

void irg_markdown_span(irg_markdown *markdown, irg_markdown_style style, const char *text) {
  if (!text || !text[0] || markdown->is_full) return;
  char *clean = printable(text, LONGEST_SPAN);
  append_styled(&markdown->pending, style, clean);
  free(clean);
}

static void commit_pending(irg_markdown *markdown, bool starts_block) {
  char *lines = irg_text_take(&markdown->pending);
  const char *gap = starts_block && markdown->text.length ? "\n" : "";
  size_t length = markdown->text.length + strlen(gap) + strlen(lines) + 1;
  if (length + sizeof cut_notice > IRG_MARKDOWN_LIMIT) markdown->is_full = true;
  if (!markdown->is_full) irg_text_format(&markdown->text, "%s%s\n", gap, lines);
  free(lines);
}

void irg_markdown_end_paragraph(irg_markdown *markdown) { commit_pending(markdown, true); }

void irg_markdown_paragraph(irg_markdown *markdown, const char *text) {
  irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, text);
  commit_pending(markdown, true);
}

void irg_markdown_heading(irg_markdown *markdown, int level, const char *text) {
  irg_text_format(&markdown->pending, "%.*s ", level, "######");
  irg_markdown_paragraph(markdown, text);
}

static void add_block(irg_markdown *markdown, const char *text, size_t longest) {
  char *clean = printable(text, longest);
  size_t fence_length = 3;
  for (const char *at = strchr(clean, '`'); at; at = strchr(at, '`')) {
    size_t run = strspn(at, "`");
    fence_length = IRG_MAX(fence_length, run + 1);
    at += run;
  }
  char *fence = memset(IRG_NEW(char, fence_length + 1), '`', fence_length);
  const char *last_break = irg_view_ends_with(irg_view_of(clean), "\n") ? "" : "\n";
  irg_text_format(&markdown->pending, "%stext\n%s%s%s", fence, clean, last_break, fence);
  commit_pending(markdown, true);
  free(fence);
  free(clean);
}

void irg_markdown_code_block(irg_markdown *markdown, const char *text) {
  add_block(markdown, text, LONGEST_BLOCK);
}

void irg_markdown_listing(irg_markdown *markdown, const char *text) {
  add_block(markdown, text, IRG_MARKDOWN_LIMIT / 2);
}

void irg_markdown_table(irg_markdown *markdown, const char *alignments, const char *titles) {
  markdown->columns = (int)strlen(alignments);
  markdown->column = 0;
  irg_view rest = irg_view_of(titles);
  for (int i = 0; i < markdown->columns; i++) {
    irg_view view = irg_view_split(&rest, ',');
    char *title = irg_format("%.*s", IRG_VIEW_ARGS(view));
    irg_text_append(&markdown->pending, i ? " | " : "| ");
    irg_markdown_span(markdown, IRG_MARKDOWN_PLAIN, title);
    free(title);
  }
  irg_text_append(&markdown->pending, " |\n|");
  for (int i = 0; i < markdown->columns; i++) {
    irg_text_append(&markdown->pending, alignments[i] == 'r' ? "--:|" : "---|");
  }
  commit_pending(markdown, true);
}

void irg_markdown_cell(irg_markdown *markdown, irg_markdown_style style, const char *text) {
  irg_text_append(&markdown->pending, markdown->column ? " | " : "| ");
  irg_markdown_span(markdown, style, text);
  if (++markdown->column < markdown->columns) return;
  markdown->column = 0;
  irg_text_append(&markdown->pending, " |");
  commit_pending(markdown, false);
}

char *irg_markdown_finish(irg_markdown *markdown) {
  if (markdown->is_full) irg_text_append(&markdown->text, cut_notice);
  char *text = irg_text_take(&markdown->text);
  free(markdown->pending.data);
  *markdown = (irg_markdown){0};
  return text;
}
