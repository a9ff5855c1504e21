// What names a run when the user does not say: the compiler's commit and branch, and the key. They
// come from the CI's environment, and else from git in the working directory. Free the results.
#ifndef IRGATE_CLI_PROVENANCE_H
#define IRGATE_CLI_PROVENANCE_H

// NULL if it is not known.
char *irg_detect_commit(void);

// "local" if it is not known.
char *irg_detect_branch(void);

// The key that the shards of one CI run or Slurm array agree on without being told. Elsewhere it is
// `commit`, or "local" if that is NULL.
char *irg_detect_run_key(const char *commit);

#endif
