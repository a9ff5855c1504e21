// Which commit and branch of the compiler a run tests, when the user does not say: from the CI's
// environment, and else from git in the working directory. Free the results.
#ifndef IRGATE_CLI_PROVENANCE_H
#define IRGATE_CLI_PROVENANCE_H

// NULL if it is not known.
char *irg_detect_commit(void);

// "local" if it is not known.
char *irg_detect_branch(void);

#endif
