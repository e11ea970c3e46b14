#include "import/older_names.h"

#include "image/names.h"
#include "image/suffixes.h"

/* Rust functions were told apart by a unit that changes from build to build. */
static void forget_codegen_unit(const profile *model, function *saved) {
    if (saved->file == NO_ID)
        return;
    if (!is_rust_function(string_at(model, saved->symbol), string_at(model, saved->file)))
        return;
    saved->file = NO_ID;
    saved->flags &= ~(uint32_t)FUNCTION_SHOWS_FILE;
}

/* Folded text gives no image, and perf a path or "[kernel.kallsyms]". Their names stay as given. */
static bool was_named_by_us(const profile *model, const function *saved) {
    const char *image_name = string_at(model, saved->image);
    return image_name && image_name[0] != '\0' && !strchr("/[", image_name[0]);
}

/* Fewer suffixes were known, so a name may still be spelt as crc$part$0. */
static bool drop_suffixes(profile *model, function *saved) {
    const char *name = string_at(model, saved->name);
    if (!was_named_by_us(model, saved) || split_suffixes(name).bare.size == strlen(name))
        return true;
    text readable = {0};
    saved->name = NO_ID;
    if (readable_name(string_at(model, saved->symbol), &readable))
        saved->name = profile_string(model, text_span(&readable));
    free(readable.at);
    return saved->name != NO_ID;
}

bool update_older_name(profile *model, function *saved) {
    if (saved->name == NO_ID || saved->symbol == NO_ID)
        return true;
    forget_codegen_unit(model, saved);
    return drop_suffixes(model, saved);
}
