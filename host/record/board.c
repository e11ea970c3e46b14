#include "record/board.h"

#include "base/terminal_text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

enum { READ_WAIT_MS = 100, LONGEST_LINE = 4096 };

static volatile sig_atomic_t interrupt_count;

static void count_interrupt(int number) {
    (void)number;
    interrupt_count = interrupt_count + 1;
}

void catch_interrupts(bool catching) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = catching ? count_interrupt : SIG_DFL}, before;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigaction(signals[i], &action, &before) == 0 && before.sa_handler == SIG_IGN &&
            signals[i] == SIGHUP)
            sigaction(signals[i], &before, NULL);
}

int interrupts(void) {
    return interrupt_count;
}

bool board_is_over(const board *target) {
    return target->is_lost || target->failure || interrupts() > 1;
}

bool board_should_stop(const board *target) {
    return board_is_over(target) || interrupts() || target->met_until;
}

/* A failed write needs no report: the reply that then does not come gives a better one. */
void board_send(board *target, const char *format, ...) {
    char line[LONGEST_LINE];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line - 2, format, values);
    va_end(values);
    target->command.count = 0;
    text_put(&target->command, line);
    snprintf(line, sizeof line, "%s\r\n", text_string(&target->command));
    if (!board_is_over(target))
        link_write(&target->link, line, target->plan->link.timeout_ms);
}

void board_send_record(board *target, const char *verb, int64_t duration_ms) {
    const record_plan *plan = target->plan;
    board_send(target, "%s %" PRId64 " %" PRIu64 "%s%s", verb, duration_ms, plan->hz,
               *plan->record_arguments ? " " : "", plan->record_arguments);
}

void board_start_workload(board *target) {
    if (!target->plan->send || target->has_sent)
        return;
    target->has_sent = target->awaits_echo = true;
    board_send(target, "%s", target->plan->send);
}

/* The echo of what we sent is no line of the log. */
static bool is_until_line(board *target, span line) {
    const record_plan *plan = target->plan;
    if (target->awaits_echo && span_ends(line, plan->send)) {
        target->awaits_echo = false;
        return false;
    }
    if (target->command.count && span_ends(line, target->command.at) && !target->has_sent)
        return false;
    return plan->until && target->round && pattern_matches(plan->until, text_string(&target->line));
}

static reply end_line(board *target) {
    span line = span_trim(as_terminal_shows(text_span(&target->line), &target->shown));
    if (line.size) {
        memmove(target->line.at, line.at, line.size);
        target->line.at[line.size] = '\0';
        line.at = target->line.at;
    }
    reply found = line.size ? classify_line(line) : (reply){0};
    if (found.kind & (REPLY_OTHER | REPLY_REFUSED))
        snprintf(target->last_line, sizeof target->last_line, "%s", line.at);
    target->end_records += found.kind == REPLY_COMPACT_END;
    target->has_samples |= found.kind & REPLY_ANY_COMPACT ||
                           (found.kind == REPLY_LENGTH && (found.number || target->round)) ||
                           (found.kind == REPLY_WORD && target->plan->listens);
    if (found.kind && !(found.kind & (REPLY_WORD | REPLY_ANY_COMPACT)) && !target->met_until &&
        is_until_line(target, line)) {
        target->met_until = true;
        found.kind |= REPLY_UNTIL;
    }
    target->line.count = 0;
    return found;
}

static void receive(board *target, int64_t wait_ms) {
    target->next = 0;
    target->end = sizeof target->unread;
    target->is_lost = link_read(&target->link, target->unread, &target->end, wait_ms) == LINK_LOST;
    target->failure = transcript_append(target->log, target->unread, target->end);
    target->bytes += target->end;
    for (size_t i = 0; i < target->end; i++) {
        uint8_t byte = (uint8_t)target->unread[i];
        target->odd_bytes +=
            byte >= 0x7f || (byte < ' ' && (!byte || !strchr("\b\t\n\r\x1b", byte)));
    }
    show_progress("%s, round %" PRIu64 ": %.1f s, %" PRIu64 " bytes", target->activity,
                  MAX(target->round, 1), (double)(now_ms() - target->started) / 1000,
                  target->bytes);
}

reply board_await(board *target, unsigned wanted, int64_t wait_ms) {
    int64_t deadline = now_ms() + wait_ms;
    for (int before = interrupts();;) {
        while (target->next < target->end) {
            char byte = target->unread[target->next++];
            reply found = {0};
            if (byte == '\n' || byte == '\r')
                found = end_line(target);
            else if (target->line.count < LONGEST_LINE)
                text_char(&target->line, byte);
            if (found.kind & wanted)
                return found;
        }
        if (board_is_over(target) || interrupts() != before || now_ms() >= deadline)
            return (reply){0};
        receive(target, MIN(deadline - now_ms(), READ_WAIT_MS));
    }
}

reply board_answer(board *target, unsigned wanted) {
    reply found = {0};
    for (int64_t deadline = now_ms() + target->plan->link.timeout_ms;
         !found.kind && !board_is_over(target) && now_ms() < deadline;)
        found = board_await(target, wanted, deadline - now_ms());
    return found;
}

void board_fail_to(board *target, const char *what) {
    if (!board_is_over(target))
        target->failure =
            fail(EXIT_UNUSABLE,
                 "%s: the board did not %s within %g s; it may have crashed, or be too busy to run "
                 "its shell; check its log, or raise --timeout",
                 target->link.name, what, (double)target->plan->link.timeout_ms / 1000);
}

void board_free(board *target) {
    free(target->line.at);
    free(target->shown.at);
    free(target->command.at);
}
