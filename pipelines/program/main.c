/* fabric-inspect: picks the subcommand. */
#include "command.h"

#include <locale.h>
#include <stdio.h>

#define SUMMARY_learn "Learn a recipe from clean cloth"
#define SUMMARY_recipe "Describe a recipe: its cloth, and the faintest defect that it finds"
#define SUMMARY_run "Inspect images, videos or a camera"
#define SUMMARY_report "Grade a roll from its logs, as a page, CSV and JSON"
#define SUMMARY_separate "Separate mixed images into independent components"
#define SUMMARY_train "Train the network, or fine-tune it on your own cloth"
#define SUMMARY_eval "Measure detection against labelled images"

typedef struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} Command;

#define COMMAND(name) {#name, SUMMARY_##name, fab_command_##name},
static const Command commands[] = {FAB_COMMANDS{NULL}};
#undef COMMAND

static void print_usage(FILE *stream)
{
    fputs("Usage: fabric-inspect COMMAND [OPTION...]\n\nFinds defects in cloth.\n\nCommands:\n",
          stream);
    for (const Command *command = commands; command->name; command++)
        fprintf(stream, "  %-10s%s\n", command->name, command->summary);
    fputs("\nSee `fabric-inspect COMMAND --help` for each, and `fabric-inspect --version`.\n",
          stream);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    setlocale(LC_NUMERIC, "C"); /* other programs read our numbers */

    if (argc < 2) {
        print_usage(stderr);
        return FAB_EXIT_MISUSE;
    }
    if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h")) {
        print_usage(stdout);
        return 0;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("fabric-inspect " FAB_VERSION);
        return 0;
    }
    for (const Command *command = commands; command->name; command++) {
        if (g_str_equal(argv[1], command->name)) {
            g_autofree char *name = g_strconcat("fabric-inspect ", command->name, NULL);
            g_set_prgname(name);
            int status = command->run(argc - 1, argv + 1);
            fab_progress_end();
            return status;
        }
    }
    g_set_prgname("fabric-inspect");
    return fab_command_misuse("there is no command \"%s\"", argv[1]);
}
