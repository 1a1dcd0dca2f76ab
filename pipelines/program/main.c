/* fabric-inspect: picks the subcommand. */
#include "cli/command.h"

#include <locale.h>
#include <stdio.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"check", fab_command_check, "Judge a camera's focus, exposure and light"},
    {"learn", fab_command_learn, "Learn a recipe from clean cloth"},
    {"recipe", fab_command_recipe, "Describe a recipe, and the faintest defect that it finds"},
    {"run", fab_command_run, "Inspect images, videos or a camera"},
    {"station", fab_command_station, "Inspect with a web page, a history and a line interface"},
    {"report", fab_command_report, "Grade a roll from its logs, as a page, CSV and JSON"},
    {"separate", fab_command_separate, "Separate mixed images into independent components"},
    {"train", fab_command_train, "Train the network, or fine-tune it on your own cloth"},
    {"eval", fab_command_eval, "Measure detection against labelled images"},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: fabric-inspect COMMAND [OPTION...]\n\nFinds defects in cloth.\n\nCommands:\n",
          stream);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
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
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[1], commands[i].name)) {
            g_autofree char *name = g_strconcat("fabric-inspect ", commands[i].name, NULL);
            g_set_prgname(name);
            g_autoptr(GError) error = NULL;
            int status = fab_process_start(&error) ? commands[i].run(argc - 1, argv + 1)
                                                   : fab_command_fail(error);
            fab_progress_end();
            return status;
        }
    }
    g_set_prgname("fabric-inspect");
    return fab_command_misuse("there is no command \"%s\"", argv[1]);
}
