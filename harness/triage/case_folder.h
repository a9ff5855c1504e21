// Writes a subgraph as an ordinary case folder.
#ifndef IRGATE_TRIAGE_CASE_FOLDER_H
#define IRGATE_TRIAGE_CASE_FOLDER_H

#include "case/original.h"
#include "case/subgraph.h"

// Tells a backend's script which failure it is to look for: see docs/guides/triage.md.
#define IRG_FAILURE_FILE "failure.json"

#define IRG_BUG_REPORT_FILE "report.md"

// Makes the folder. One that holds anything is refused, since writing will replace all of it.
IRG_MUST_USE bool irg_case_folder_claim(const char *folder, irg_error *error);

// Replaces the folder's case with the subgraph, its inputs, and the reference's outputs. A signal
// waits until that is done. Even after SIGKILL, a model never lies beside another's data. With an
// `original`, the subgraph is that whole case, and the model is its own text.
IRG_MUST_USE bool irg_case_folder_write(const char *folder, const irg_subgraph *subgraph,
                                        const irg_original *original, irg_error *error);

// The path of the model that such a write leaves. Free it.
char *irg_case_folder_model(const char *folder, const irg_original *original);

void irg_case_folder_clear(const char *folder);

#endif
