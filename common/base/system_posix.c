#define _GNU_SOURCE

#include "common/base/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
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

void system_die_of(int signal_number)
{
    fflush(NULL);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    _exit(128 + signal_number);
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

char *system_real_path(const char *path)
{
    return realpath(path, NULL);
}

bool system_can_write(const char *path, Status *status)
{
    const FileKind kind = system_file_kind(path);
    if (kind == FILE_FOLDER)
        return fail(status, "cannot write %s: it is a folder", path);
    /* Opening a pipe would wait for its reader, and closing it would send that reader an end of file. */
    if (kind != FILE_MISSING)
        return access(path, W_OK) == 0 || fail(status, "cannot write %s: %s", path, strerror(errno));

    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file < 0) /* EEXIST is a link to a file that is not there yet */
        return errno == EEXIST || fail(status, "cannot write %s: %s", path, strerror(errno));
    close(file);
    unlink(path);
    return true;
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

static void sync_folder_of(const char *path)
{
    char *name = folder_of(path);
    const int folder = name ? open(name, O_RDONLY) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(name);
}

bool system_rename(const char *from, const char *to, Status *status)
{
    struct stat old;
    if (stat(to, &old) == 0 && S_ISREG(old.st_mode))
        chmod(from, old.st_mode & 0777);
    if (rename(from, to) != 0)
        return fail(status, "cannot rename %s to %s: %s", from, to, strerror(errno));
    sync_folder_of(to);
    return true;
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

unsigned long system_process_id(void)
{
    return (unsigned long)getpid();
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
