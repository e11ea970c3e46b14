/* Places to search that are named after the ELF. The command line cannot give that order. */
#include "unit.h"

#include "image/catalog.h"
#include "image/debug_info.h"

#include <stdio.h>
#include <unistd.h>

static char folder[] = "/tmp/scfw-catalog-XXXXXX";

/* The sample firmware, split into debug/firmware.debug and two ELFs that name that file. */
static int make_files(void **unused __attribute__((unused))) {
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    return system("mkdir debug empty && cp '" SCFW_SAMPLES "/controller.elf' whole"
                  " && llvm-objcopy --only-keep-debug whole debug/firmware.debug"
                  " && llvm-objcopy -g --add-gnu-debuglink=debug/firmware.debug whole no-dwarf"
                  " && llvm-objcopy -S --add-gnu-debuglink=debug/firmware.debug whole stripped");
}

static int remove_files(void **unused __attribute__((unused))) {
    char command[sizeof "rm -r " + sizeof folder];
    snprintf(command, sizeof command, "rm -r %s", folder);
    return system(command);
}

static image *add_elf(catalog *symbols, const char *path) {
    source in;
    assert_true(source_open(&in, path, symbols->log));
    assert_true(catalog_add_elf(symbols, &in, NULL));
    source_close(&in);
    return symbols->given.at[symbols->given.count - 1];
}

TEST(a_later_folder_gives_debug_information) {
    diag log = {0};
    catalog symbols = {.log = &log};
    image *program = add_elf(&symbols, "no-dwarf");
    assert_true(catalog_add_folders(&symbols, "empty"));
    assert_false(image_has_debug_info(program));

    assert_true(catalog_add_folders(&symbols, "debug"));
    assert_non_null(program->debug_file.elf);
    assert_int_equal(image_has_debug_info(program), can_read_debug_info());
    catalog_free(&symbols);
}

TEST(a_later_sysroot_gives_symbols) {
    diag log = {0};
    catalog symbols = {.log = &log, .tolerates_stripped = true};
    const image *program = add_elf(&symbols, "stripped");
    assert_null(image_symbol_at(program, program->entry));

    assert_true(catalog_set_sysroot(&symbols, "debug"));
    const image *whole = add_elf(&symbols, "whole");
    const symbol *found = image_symbol_at(program, program->entry);
    assert_non_null(found);
    assert_string_equal(found->name, image_symbol_at(whole, whole->entry)->name);
    catalog_free(&symbols);
}

TEST(a_sysroot_has_to_be_a_folder) {
    diag log = {0};
    catalog symbols = {.log = &log};
    assert_false(catalog_set_sysroot(&symbols, "whole"));
    assert_int_equal(log.status, SCFW_BAD_INPUT);
    assert_non_null(strstr(log.error, "--sysroot"));
    catalog_free(&symbols);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_later_folder_gives_debug_information),
                                       cmocka_unit_test(a_later_sysroot_gives_symbols),
                                       cmocka_unit_test(a_sysroot_has_to_be_a_folder)};
    return cmocka_run_group_tests(tests, make_files, remove_files);
}
