#include "link/ssh_arguments.h"

#include "base/span.h"

#include <strings.h>

static const char letters_with_value[] = "BbcDEeFIiJLlmOoPpQRSWw";

static const struct {
    const char *letters, *keyword, *harmless_value, *reason;
} breaking[] = {
    {"t", "RequestTTY", "no", "a terminal would change and echo the board's bytes"},
    {"n", "StdinNull", "no", "no command could reach the board"},
    {"f", "ForkAfterAuthentication", "no", "ssh would go on in the background, out of our reach"},
    {"NsWOGQV", "SessionType", "default", "ssh would not run the command that opens the port"},
    {"", "RemoteCommand", "none", "it would replace the command that opens the port"},
};

static bool is_in_keyword(char c) {
    return is_letter(c) || is_digit(c);
}

/* Why this option would break the capture, or NULL. */
static const char *harm_of(char letter, const char *value) {
    span setting = span_trim(span_of(letter == 'o' && value ? value : ""));
    size_t size = span_run(setting, is_in_keyword);
    const char *chosen = setting.at + size + strspn(setting.at + size, " \t=");
    for (size_t i = 0; i < COUNT_OF(breaking); i++)
        if (strchr(breaking[i].letters, letter) ||
            (size == strlen(breaking[i].keyword) &&
             !strncasecmp(setting.at, breaking[i].keyword, size) &&
             strcasecmp(chosen, breaking[i].harmless_value) != 0))
            return breaking[i].reason;
    return NULL;
}

static exit_status check_words(char *const *words, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const char *word = words[i], *harm = NULL, *value = NULL;
        if (word[0] != '-' || !word[1] || word[1] == '-')
            harm = "ssh would take it for the host or the command";
        for (const char *letter = word + 1; !harm && !value && *letter; letter++) {
            bool takes_value = strchr(letters_with_value, *letter) != NULL;
            if (takes_value)
                value = letter[1] ? letter + 1 : ++i < count ? words[i] : NULL;
            harm = takes_value && !value ? "it lacks its value" : harm_of(*letter, value);
        }
        if (harm)
            return fail(EXIT_USAGE,
                        "--ssh-args: \"%s%s%s\" would break the capture, as %s; leave it out", word,
                        value && value == words[i] ? " " : "",
                        value && value == words[i] ? value : "", harm);
    }
    return EXIT_DONE;
}

/* Copies one word without its quotes. False if a quote stays open. */
static bool take_word(const char **from, char **to) {
    char quote = '\0';
    for (char c; (c = **from) && (quote || (!is_blank(c) && c != '\n')); ++*from) {
        if (c == '\\' && quote != '\'' && (*from)[1])
            *(*to)++ = *++*from;
        else if (quote ? c == quote : c == '\'' || c == '"')
            quote = (char)(quote ? '\0' : c);
        else
            *(*to)++ = c;
    }
    *(*to)++ = '\0';
    return !quote;
}

exit_status split_ssh_arguments(const char *line, ssh_arguments *split) {
    line = line ? line : "";
    *split = (ssh_arguments){.chars = malloc(strlen(line) + 1)};
    if (!split->chars || !VEC_PUSH(&split->words, "ssh"))
        return out_of_memory();
    for (char *next = split->chars; *(line += strspn(line, " \t\n"));) {
        if (!VEC_PUSH(&split->words, next))
            return out_of_memory();
        if (!take_word(&line, &next))
            return fail(EXIT_USAGE, "--ssh-args has a quote that is never closed; close it");
    }
    return check_words(split->words.at, split->words.count);
}

void ssh_arguments_free(ssh_arguments *split) {
    free(split->words.at);
    free(split->chars);
}
