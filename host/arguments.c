/* getopt_long accepts abbreviations, which a new option could later make ambiguous. */
#include "arguments.h"

#include "commands.h"

#include "base/span.h"

typedef struct {
    char **words;
    int count, next;
} word_reader;

static exit_status take_option(word_reader *reader, const option_spec *spec, const char *attached,
                               arguments *given) {
    if (!spec->value_name && attached)
        return fail(EXIT_USAGE, "--%s takes no value", spec->name);
    given_option option = {spec, spec->value_name ? attached : ""};
    if (!option.value && reader->next < reader->count)
        option.value = reader->words[reader->next++];
    if (!option.value)
        return fail(EXIT_USAGE, "--%s needs a value: --%s %s", spec->name, spec->name,
                    spec->value_name);
    return VEC_PUSH(&given->options, option) ? EXIT_DONE : out_of_memory();
}

static exit_status take_long_option(word_reader *reader, const char *word, arguments *given) {
    span name = {word, strcspn(word, "=")};
    const option_spec *similar = NULL;
    for (const option_spec *spec = option_specs; spec->name; spec++) {
        if (span_is(name, spec->name))
            return take_option(reader, spec, word[name.size] ? word + name.size + 1 : NULL, given);
        if (!similar && name.size >= 3 && !strncmp(spec->name, word, MIN(name.size, 5)))
            similar = spec;
    }
    return fail(EXIT_USAGE, "unknown option --%.*s; %s%s", (int)name.size, word,
                similar ? "perhaps you mean --" : "see --help", similar ? similar->name : "");
}

static exit_status take_letters(word_reader *reader, const char *letters, arguments *given) {
    for (; *letters; letters++) {
        const option_spec *spec = option_specs;
        while (spec->name && spec->letter != *letters)
            spec++;
        if (!spec->name)
            return fail(EXIT_USAGE, "unknown option -%c; see --help", *letters);
        exit_status status =
            take_option(reader, spec, spec->value_name && letters[1] ? letters + 1 : NULL, given);
        if (status || spec->value_name)
            return status;
    }
    return EXIT_DONE;
}

static exit_status take_operand(const char *word, bool may_be_command, arguments *given) {
    const command_spec *named =
        may_be_command && !given->chosen && !given->files.count ? command_named(word) : NULL;
    if (named)
        given->chosen = named->id;
    return named || VEC_PUSH(&given->files, word) ? EXIT_DONE : out_of_memory();
}

static exit_status check_options(const arguments *given) {
    for (size_t i = 0; i < given->options.count; i++) {
        const option_spec *spec = given->options.at[i].spec;
        if (spec->commands & given->chosen)
            continue;
        const command_spec *owner = command_of((command)(spec->commands & -spec->commands));
        return fail(EXIT_USAGE, "--%s does not apply here; it belongs to \"stackcollapse-fw %s\"",
                    spec->name, owner->usage);
    }
    return EXIT_DONE;
}

exit_status parse_arguments(int count, char **words, arguments *given) {
    word_reader reader = {words, count, 1};
    exit_status status = EXIT_DONE;
    *given = (arguments){0};
    for (bool takes_options = true; !status && reader.next < count;) {
        const char *word = words[reader.next++];
        if (!takes_options || word[0] != '-' || !word[1])
            status = take_operand(word, takes_options, given);
        else if (word[1] != '-')
            status = take_letters(&reader, word + 1, given);
        else if (word[2])
            status = take_long_option(&reader, word + 2, given);
        else
            takes_options = false;
    }
    if (!given->chosen)
        given->chosen = COMMAND_COLLAPSE;
    return status ? status : check_options(given);
}

void arguments_free(arguments *given) {
    free(given->files.at);
    free(given->options.at);
}

const char *option_value(const arguments *given, int id) {
    for (size_t i = given->options.count; i-- > 0;)
        if (given->options.at[i].spec->id == id)
            return given->options.at[i].value;
    return NULL;
}
