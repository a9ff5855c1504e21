// GitHub-flavoured Markdown for a CI's summary. Every string is plain text of any bytes: none can
// become markup. The document stays under IRG_MARKDOWN_LIMIT by leaving out whole rows and blocks
// from the first that does not fit, and then says so: put what matters first.
#ifndef IRGATE_REPORTS_FORMAT_MARKDOWN_H
#define IRGATE_REPORTS_FORMAT_MARKDOWN_H

#include "base/error.h"
#include "base/text.h"

// In bytes. A GitHub comment may have 65,536 characters, and a step's summary 1 MiB.
enum { IRG_MARKDOWN_LIMIT = 64000 };

typedef enum {
  IRG_MARKDOWN_PLAIN,
  IRG_MARKDOWN_BOLD,
  IRG_MARKDOWN_CODE,  // For users' names: a forge turns nothing in it into a mention or a link.
} irg_markdown_style;

// Zero-initialise it, add to it, and then finish it.
typedef struct {
  irg_text text;
  irg_text pending;     // The block or row being written.
  int columns, column;  // Of the open table.
  bool is_full;
} irg_markdown;

void irg_markdown_heading(irg_markdown *markdown, int level, const char *text);
void irg_markdown_paragraph(irg_markdown *markdown, const char *text);

// A paragraph in several styles: spans, and then its end.
void irg_markdown_span(irg_markdown *markdown, irg_markdown_style style, const char *text);
void irg_markdown_end_paragraph(irg_markdown *markdown);

// Keeps the text's lines. A long one is cut.
void irg_markdown_code_block(irg_markdown *markdown, const char *text);

// The same for IR, which may take half of the document.
void irg_markdown_listing(irg_markdown *markdown, const char *text);

// `alignments` has an 'l' or an 'r' for each of the comma-separated `titles`. Cells follow row by
// row, and the next block ends the table. A NULL cell is empty.
void irg_markdown_table(irg_markdown *markdown, const char *alignments, const char *titles);
void irg_markdown_cell(irg_markdown *markdown, irg_markdown_style style, const char *text);

// Frees the builder.
char *irg_markdown_finish(irg_markdown *markdown);

#endif
