#include "commands.h"

#include <signal.h>
#include <stdio.h>

static exit_status run(const arguments *given) {
    const command_spec *chosen = command_of(given->chosen);
    messages_init(option_value(given, HOST_QUIET) != NULL);
    if (option_value(given, HOST_HELP))
        print_help(given->chosen);
    else if (option_value(given, HOST_VERSION))
        printf("stackcollapse-fw %s\n", scfw_version());
    else if (given->files.count || option_value(given, SCFW_OPTION_DEBUG_PATH) ||
             option_value(given, SCFW_OPTION_KALLSYMS))
        return chosen->run(given);
    else
        return fail(EXIT_USAGE, "no files given; usage: stackcollapse-fw %s (--help has examples)",
                    chosen->usage);
    return EXIT_DONE;
}

int main(int count, char **words) {
    /* Failed writes are handled where they happen. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    arguments given;
    exit_status status = parse_arguments(count, words, &given);
    if (!status)
        status = run(&given);
    arguments_free(&given);
    return (int)status;
}
