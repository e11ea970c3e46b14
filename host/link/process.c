/* A program's standard input and output. */
#include "link/kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { STEP_MS = 10, OWN_END_MS = 200, REMOTE_END_MS = 2000, TERMINATE_MS = 1000 };

/* Leaves the child unreaped, so that its id and its group's cannot pass to another process. */
static bool ends_within(pid_t child, int64_t wait_ms) {
    for (int64_t deadline = now_ms() + wait_ms;; pause_ms(STEP_MS)) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid)
            return true;
        if (now_ms() >= deadline)
            return false;
    }
}

static void end_child(board_link *link) {
    pid_t whom = link->child_has_group ? -link->child : link->child;
    close(link->out);
    link->out = -1;
    ends_within(link->child, link->child_has_group ? OWN_END_MS : REMOTE_END_MS);
    kill(whom, SIGTERM);
    ends_within(link->child, TERMINATE_MS);
    kill(whom, SIGKILL);
    while (waitpid(link->child, NULL, 0) < 0 && errno == EINTR) {
    }
}

static _Noreturn void become(char *const *words, int input, int output, bool own_group) {
    if (own_group)
        setpgid(0, 0);
    else
        signal(SIGINT, SIG_IGN);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    execvp(words[0], words);
    fail(EXIT_UNUSABLE, "cannot run %s: %s; install it, or add it to PATH", words[0],
         strerror(errno));
    _exit(127);
}

exit_status process_open(board_link *link, char *const *words, bool own_group) {
    int to_child[2] = {-1, -1}, from_child[2] = {-1, -1};
    bool has_pipes = pipe(to_child) == 0 && pipe(from_child) == 0;
    link->out = to_child[1];
    link->in = from_child[0];
    make_private(link->out);
    make_private(link->in);
    fcntl(to_child[0], F_SETFD, FD_CLOEXEC);
    fcntl(from_child[1], F_SETFD, FD_CLOEXEC);
    link->child = has_pipes ? fork() : -1;
    if (!link->child)
        become(words, to_child[0], from_child[1], own_group);
    int error = errno;
    close(to_child[0]);
    close(from_child[1]);
    if (link->child < 0)
        return fail(EXIT_UNUSABLE, "cannot start %s: %s; end some processes", words[0],
                    strerror(error));
    if (own_group)
        setpgid(link->child, link->child);
    link->child_has_group = own_group;
    link->release = end_child;
    return EXIT_DONE;
}

exit_status exec_open(board_link *link, const link_settings *settings) {
    char *words[] = {"/bin/sh", "-c", (char *)settings->exec, NULL};
    link->name = "the --exec command";
    return process_open(link, words, true);
}
