#define _GNU_SOURCE

#include "common/base/system.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "common/base/array.h"
#include "common/base/claim.h"

static double read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double system_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double system_cpu_seconds(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double system_thread_cpu_seconds(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void system_sleep(double seconds)
{
    if (!(seconds > 0))
        return;
    const time_t whole = (time_t)seconds;
    struct timespec left = {.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)};
    /* BOINC's library raises SIGALRM ten times a second. */
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

/* A handler can reach nothing but globals. */
static atomic_int stop_signal, report_signal;

static void note_signal(int number)
{
    if (number == SIGUSR1) {
        report_signal = 1;
    } else if (atomic_exchange(&stop_signal, number) == SIGINT && number == SIGINT) {
        claim_remove_temporaries();
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

static void catch_signal(int number, int flags)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = flags};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void system_catch_signals(void)
{
    catch_signal(SIGUSR1, SA_RESTART);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* Without SA_RESTART, so that a stop also ends a wait for a pipe. */
void system_catch_stop_signals(void)
{
    struct sigaction hangup;
    const bool under_nohup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;

    catch_signal(SIGINT, 0);
    catch_signal(SIGTERM, 0);
    if (!under_nohup)
        catch_signal(SIGHUP, 0);
}

int system_stop_signal(void)
{
    return stop_signal;
}

bool system_take_report_signal(void)
{
    return report_signal != 0 && atomic_exchange(&report_signal, 0) != 0; /* threads that only look do not contend */
}

static _Noreturn void die_of(int signal_number)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    raise(signal_number);
    _exit(128 + signal_number);
}

void system_die_of(int signal_number)
{
    fflush(NULL);
    die_of(signal_number);
}

void system_abandon(const char *last_words, int signal_number, int exit_status)
{
    struct pollfd errors = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (last_words && poll(&errors, 1, 0) == 1 && errors.revents == POLLOUT)
        dprintf(STDERR_FILENO, "%s\n", last_words);
    claim_remove_temporaries();
    if (signal_number)
        die_of(signal_number);
    _exit(exit_status);
}

void system_guard_standard_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

Path path_format(const char *format, ...)
{
    Path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

FileKind system_file_kind(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return FILE_MISSING;
    return S_ISREG(about.st_mode) ? FILE_REGULAR : S_ISDIR(about.st_mode) ? FILE_FOLDER : FILE_OTHER;
}

uint64_t system_file_size(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) ? (uint64_t)about.st_size : 0;
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* To be released with free. */
static char *folder_of(const char *path)
{
    const size_t length = (size_t)(last_part(path) - path);
    return length > 0 ? strndup(path, length) : strdup(".");
}

static bool same_node(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool system_same_file(const char *a, const char *b)
{
    if (strcmp(last_part(a), last_part(b)) != 0)
        return same_node(a, b);
    char *first = folder_of(a), *second = folder_of(b);
    const bool same = same_node(a, b) || same_node(first, second);
    free(first);
    free(second);
    return same;
}

bool system_is_within(const char *path, const char *folder)
{
    char *above = folder_of(path), *top = realpath(folder, NULL);
    char *file = realpath(above && system_can_replace(path) ? above : path, NULL);
    const size_t length = top ? strlen(top) : 0;
    const bool inside = file && top && strncmp(file, top, length) == 0 &&
                        (file[length] == '/' || file[length] == '\0' || top[length - 1] == '/');
    free(above);
    free(file);
    free(top);
    return inside;
}

PathList system_list_files(const char *prefix)
{
    const char *start = last_part(prefix);
    char *folder = folder_of(prefix);
    struct dirent **entries = NULL;
    const int count = folder ? scandir(folder, &entries, NULL, versionsort) : 0;
    PathList list = {count > 0 ? calloc((size_t)count, sizeof(char *)) : NULL, 0};

    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (list.paths && strncmp(name, start, strlen(start)) == 0 &&
            asprintf(&list.paths[list.count], "%s%s", prefix, name + strlen(start)) >= 0)
            list.count++;
        free(entries[i]);
    }
    free((void *)entries);
    free(folder);
    return list;
}

void path_list_free(PathList *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free((void *)list->paths);
    *list = (PathList){0};
}

char *system_real_path(const char *path)
{
    return realpath(path, NULL);
}

bool system_can_replace(const char *path)
{
    struct stat about;
    return lstat(path, &about) != 0 || (S_ISREG(about.st_mode) && access(path, W_OK) == 0);
}

bool system_make_folders(const char *path, Status *status)
{
    char *part = strdup(path);
    if (!part)
        return fail_with(status, ERROR_HOST, "no memory for a folder's name");
    for (char *at = part + (*part == '/'); (at = strchr(at, '/')) != NULL; *at++ = '/') {
        *at = '\0';
        mkdir(part, 0777); /* only the last one's failure matters */
    }
    free(part);
    if (mkdir(path, 0777) == 0)
        return true;
    const int error = errno;
    return system_file_kind(path) == FILE_FOLDER ||
           fail(status, "cannot make the folder %s: %s", path, strerror(error));
}

bool system_sync_file(FILE *file)
{
    /* EINVAL comes from what cannot be synced, such as a pipe. */
    return fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
}

char *system_cache_folder(void)
{
    const char *base = getenv("XDG_CACHE_HOME"), *below = "/halostream";
    if (!base || base[0] != '/') {
        base = getenv("HOME");
        below = "/.cache/halostream";
    }
    if (!base || base[0] != '/')
        return NULL;

    Status ignored = {0};
    const size_t size = strlen(base) + strlen(below) + 1;
    char *path = malloc(size);
    if (path && snprintf(path, size, "%s%s", base, below) > 0 && system_make_folders(path, &ignored))
        return path;
    free(path);
    return NULL;
}

bool system_is_terminal(FILE *file)
{
    return isatty(fileno(file)) != 0;
}

SystemLibrary *system_library_open(const char *name, Status *status)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        status_set(status, ERROR_INPUT, "%s", dlerror());
    return library;
}

SystemFunction system_library_function(SystemLibrary *library, const char *name)
{
    const union {
        void *object;
        SystemFunction function;
    } found = {.object = dlsym(library, name)};
    return found.function;
}

uint32_t system_random_seed(void)
{
    uint32_t bits;
    return (getentropy(&bits, sizeof bits) == 0 ? bits : (uint32_t)time(NULL) * 2654435761U + 2 * (uint32_t)getpid()) >>
           1;
}

bool system_set_priority(int level, Status *status)
{
    static const int niceness[] = {19, 10, 0, -5, -10};
    if (level < 0 || (size_t)level >= COUNT_OF(niceness))
        return fail(status, "a process priority is 0 to 4, not %d", level);
    return setpriority(PRIO_PROCESS, 0, niceness[level]) == 0 ||
           fail(status, "cannot set the process priority to %d: %s", level, strerror(errno));
}

/* The limit of the container that we run in, if Linux shows one. */
static uint64_t container_memory(void)
{
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "r");
    const bool read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    const uint64_t bytes = read ? strtoull(text, NULL, 10) : 0;
    return bytes ? bytes : UINT64_MAX;
}

uint64_t system_physical_memory(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES), page_size = sysconf(_SC_PAGESIZE);
    uint64_t bytes = container_memory();
    struct rlimit limit;

    if (pages > 0 && page_size > 0 && (uint64_t)pages * (uint64_t)page_size < bytes)
        bytes = (uint64_t)pages * (uint64_t)page_size;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && limit.rlim_cur < bytes)
        bytes = limit.rlim_cur;
    return bytes;
}

bool system_strtod(const char *text, double *value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* built in, so this costs next to nothing */
    if (!plain)
        return false;
    *value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return true;
}

void *system_plain_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void system_restore_locale(void *before)
{
    if (before)
        freelocale(uselocale(before));
}

FILE *system_memory_stream(char **bytes, size_t *size)
{
    return open_memstream(bytes, size);
}

void system_return_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void system_prefer_large_pages(void *start, size_t size)
{
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#else
    (void)start;
    (void)size;
#endif
}

const char *system_platform(void)
{
#if defined(__linux__)
#define SYSTEM_NAME "Linux"
#else
#define SYSTEM_NAME "Unix"
#endif
#if defined(__x86_64__)
    return SYSTEM_NAME " x86_64";
#elif defined(__aarch64__)
    return SYSTEM_NAME " aarch64";
#else
    return SYSTEM_NAME " other";
#endif
}

long system_process_id(void)
{
    return (long)getpid();
}
