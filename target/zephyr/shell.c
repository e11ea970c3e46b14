/* The `scfw` shell command, and how the printer shares a shell's line. shell_fprintf would hold the
 * shell's lock for a whole line, which a starved thread cannot afford. */
#include "glue.h"

#include <zephyr/drivers/uart.h>
#include <zephyr/shell/shell.h>
#include <zephyr/shell/shell_uart.h>

/* Older kernels have a mutex. CMakeLists.txt finds out which this one has. */
#ifdef SCFW_SHELL_HAS_SEMAPHORE
#define IS_LOCKED(shell) (k_sem_count_get(&(shell)->ctx->lock_sem) == 0)
#define TRY_TO_LOCK(shell) k_sem_take(&(shell)->ctx->lock_sem, K_NO_WAIT)
#define UNLOCK(shell) k_sem_give(&(shell)->ctx->lock_sem)
#else
#define IS_LOCKED(shell) ((shell)->ctx->wr_mtx.lock_count > 0)
#define TRY_TO_LOCK(shell) k_mutex_lock(&(shell)->ctx->wr_mtx, K_NO_WAIT)
#define UNLOCK(shell) k_mutex_unlock(&(shell)->ctx->wr_mtx)
#endif

bool scfw_uart_shell_is_locked(void) {
    const struct shell *shell = shell_backend_uart_get_ptr();
    bool is_initialized = shell->ctx->tid != NULL;
    return is_initialized && IS_LOCKED(shell);
}

bool scfw_uart_shell_is_sending(void) {
#ifdef CONFIG_SHELL_BACKEND_SERIAL_API_INTERRUPT_DRIVEN
    const struct shell_uart_int_driven *backend = shell_backend_uart_get_ptr()->iface->ctx;
    return atomic_get(&backend->tx_busy) != 0;
#else
    return false;
#endif
}

/* Polling needs no lock, and costs only the printer's own time. The shell's way would cost the
 * application an interrupt for each byte. */
static size_t send_by_polling(char byte) {
    if (scfw_must_wait_for_others())
        return 0;
    const struct shell_uart_common *backend = shell_backend_uart_get_ptr()->iface->ctx;
    uart_poll_out(backend->dev, byte);
    return 1;
}

static size_t send_by_transport(const struct shell *shell, const char *text, size_t size) {
    if (TRY_TO_LOCK(shell) != 0)
        return 0;
    size_t sent = 0;
    int error = shell->iface->api->write(shell->iface, text, size, &sent);
    UNLOCK(shell);
    /* What a lost connection cannot take is dropped, so that the recording still ends. */
    return error ? size : sent;
}

size_t scfw_shell_send(const struct shell *shell, const char *text, size_t size) {
    if (IS_ENABLED(CONFIG_SCFW_POLLS_SHELL_UART) && shell == shell_backend_uart_get_ptr())
        return send_by_polling(text[0]);
    return send_by_transport(shell, text, size);
}

struct k_thread *scfw_waiting_shell(void) {
    STRUCT_SECTION_FOREACH(shell, shell) {
        struct k_thread *thread = shell->thread;
        bool is_ready = thread->base.thread_state & _THREAD_QUEUED;
        if (is_ready && thread != k_sched_current_thread_query())
            return thread;
    }
    return NULL;
}

static K_SEM_DEFINE(replied, 0, 1);

void scfw_shell_has_replied(void) {
    k_sem_give(&replied);
}

static int run_command(const struct shell *shell, size_t count, char **words) {
    scfw_begin_command(shell);
    k_sem_take(&replied, K_NO_WAIT); /* forgets an earlier reply */
    bool succeeded = scfw_console_run(&scfw_zephyr_console, count, (const char *const *)words);
    /* The caller of shell_execute_cmd may be an init function, which runs before the printer. */
    if (k_current_get() != shell->thread)
        scfw_print_all();
    scfw_end_command();
    /* Scripts take the next prompt for the end of the command's output. */
    k_sem_take(&replied, K_FOREVER);
    return succeeded ? 0 : -EINVAL;
}

SHELL_CMD_REGISTER(scfw, NULL, "Profiler: record|stream MS HZ, stop, dump, status, mark NAME",
                   run_command);
