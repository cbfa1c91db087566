/* What ISO C leaves to the operating system, threads aside. system_posix.c is the implementation. */
#ifndef COMMON_BASE_SYSTEM_H
#define COMMON_BASE_SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "common/base/status.h"

/* Clocks */

double system_seconds(void);     /* since some fixed moment; it never runs backwards */
double system_cpu_seconds(void); /* used by all of this process's threads */
double system_thread_cpu_seconds(void);
void system_sleep(double seconds);

/* Signals. They only set flags, which the caller polls. */

/* From now on SIGUSR1 asks for a report, and writing to a closed pipe or past a size limit is an ordinary error. */
void system_catch_signals(void);

/* From now on SIGINT, SIGTERM and SIGHUP ask for a stop. A second SIGINT ends the process. */
void system_catch_stop_signals(void);

int system_stop_signal(void);         /* the number of the signal that asked for a stop, or 0 */
bool system_take_report_signal(void); /* true once for each request */

/* Ends the process as that signal would have, so that a shell loop around it stops too. */
_Noreturn void system_die_of(int signal_number);

/* Ends the process from any thread, without waiting for the others: of that signal, or if it is 0 with that status.
 * It removes temporary files, and says `last_words` on stderr unless they are NULL. */
_Noreturn void system_abandon(const char *last_words, int signal_number, int exit_status);

/* Files. Paths that are returned as pointers are released with free. */

/* A closed stdin, stdout or stderr would be taken by the next file to be opened. After this, using it merely fails. */
void system_guard_standard_streams(void);

/* One that is cut short is too long for any file to have. */
typedef struct {
    char text[4096 + 64];
} Path;

Path path_format(const char *format, ...) PRINTF_LIKE(1);

typedef struct {
    char **paths;
    size_t count;
} PathList;

/* The paths in one folder that start with `prefix`, in order, with numbers by their values. */
PathList system_list_files(const char *prefix);
void path_list_free(PathList *list);

typedef enum { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_OTHER /* a pipe or a device */ } FileKind;

FileKind system_file_kind(const char *path); /* it follows links */
uint64_t system_file_size(const char *path); /* 0 unless it is a regular file */

/* These two follow links, and take a file that is not there yet for where it would be made. */
bool system_same_file(const char *a, const char *b);
bool system_is_within(const char *path, const char *folder);

/* Absolute and without links. NULL if there is no such file. */
char *system_real_path(const char *path);

/* Whether renaming a new file to `path` is as good as writing it: not so for a link, a pipe or a read-only file. */
bool system_can_replace(const char *path);

/* Makes the folder, and those above it, unless they are there. */
bool system_make_folders(const char *path, Status *status);

/* Flushes, and waits until the disk has it all. On failure errno says why. */
bool system_sync_file(FILE *file);

/* This user's cache folder for Halostream, made if need be. NULL if there can be none. */
char *system_cache_folder(void);

bool system_is_terminal(FILE *file);

/* Shared libraries */

typedef struct SystemLibrary SystemLibrary;
typedef void (*SystemFunction)(void);

SystemLibrary *system_library_open(const char *name, Status *status);
SystemFunction system_library_function(SystemLibrary *library, const char *name); /* NULL if it has none */

/* The process and the machine */

/* Below 2^31, and different in every process. */
uint32_t system_random_seed(void);

long system_process_id(void);

/* 0 (idle) to 4 (high); 2 is normal. Threads started later inherit it. */
bool system_set_priority(int level, Status *status);

/* The bytes that this process could hope to use: the machine's memory, or a lower limit that was set for it. */
uint64_t system_physical_memory(void);

/* As strtod, whatever the process's locale. False only for lack of memory. */
bool system_strtod(const char *text, double *value);

/* For this thread, printf and its kin then follow the C locale. It returns what system_restore_locale needs. */
void *system_plain_locale(void);
void system_restore_locale(void *before);

/* A stream into memory. Once it is closed, `*bytes` is to be released with free. NULL without memory. */
FILE *system_memory_stream(char **bytes, size_t *size);

/* Hands freed memory back to the system, after a phase that needed much of it. */
void system_return_memory(void);

/* A hint about memory that has not been touched yet. */
void system_prefer_large_pages(void *start, size_t size);

const char *system_platform(void); /* such as "Linux x86_64" */

#endif
