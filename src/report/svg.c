/* A flame graph that is whole without scripts, and with them zooms and searches. */
#include "report/escape.h"
#include "report/flame_frames.h"
#include "report/flame_functions.h"
#include "report/notes.h"
#include "report/run_lengths.h"
#include "report/web_assets.h"

#include <inttypes.h>

/* Sizes in pixels. */
enum {
    PAGE_WIDTH = 1200,
    MARGIN = 12,
    GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN,
    HEADING_BASELINE = 28,
    HEADING_HEIGHT = 32,
    LINE_HEIGHT = 16,
    /* flame.css's 12 px font takes about this for a letter if it is DejaVu Sans, a wide one. */
    LETTER_WIDTH = 7,
    LINE_LENGTH = GRAPH_WIDTH / LETTER_WIDTH,
};

/* A bad log has dozens, which would push the graph off the screen. The rest stand below it. */
enum { MOST_NOTES_ABOVE = 4 };

/* Text that is written from the top down. graph.js makes a paragraph of each text element. */
typedef struct {
    text markup;
    unsigned height; /* so far */
} text_block;

/* As much as fits in a line, up to a space if there is one. */
static span first_line(span words) {
    if (words.size <= LINE_LENGTH)
        return words;
    span line = span_first(words, LINE_LENGTH);
    const char *space = span_find_last(line, ' ');
    if (space)
        return span_before(line, space + 1);
    while (line.size > 1 && is_utf8_continuation(words.at[line.size]))
        line.size--;
    return line;
}

/* Frees `words`. */
static void add_paragraph(text_block *block, const char *class_name, text *words) {
    text *out = &block->markup;
    span rest = text_span(words);
    if (rest.size) {
        text_format(out, "<text class=\"note %s\">", class_name);
        while (rest.size) {
            span line = first_line(rest);
            block->height += LINE_HEIGHT;
            text_format(out, "<tspan x=\"%d\" y=\"%u\">", MARGIN, block->height);
            put_xml(out, line);
            text_put(out, "</tspan>");
            rest = span_from(rest, line.size);
        }
        text_put(out, "</text>\n");
    }
    if (words->failed)
        out->failed = true;
    free(words->at);
}

static void add_heading(text_block *block, const report *job) {
    const profile *model = job->model;
    text *out = &block->markup;
    text_format(out, "<text class=\"heading\" x=\"%d\" y=\"%d\">%s", MARGIN, HEADING_BASELINE,
                job->baseline ? "Differential flame graph" : "Flame graph");
    if (table_count(&model->firmwares)) {
        const firmware *first = table_key(&model->firmwares, 0);
        text_put(out, " of ");
        put_xml(out, span_of(string_at(model, first->name)));
    }
    text_put(out, "</text>\n");
    block->height += HEADING_HEIGHT;
}

static void put_loss(text *out, sample_loss loss) {
    if (loss.counted)
        text_format(out, ", %s%" PRIu64 " lost", loss.has_uncounted ? "at least " : "",
                    loss.counted);
    else if (loss.has_uncounted)
        text_put(out, ", an unknown number lost");
}

/* With deep stacks, the frames that tell this may be far from the top of the picture. */
static void put_hottest(text *out, const flame_tree *tree) {
    flame_function_list functions = {0};
    if (!list_flame_functions(tree, &functions)) {
        out->failed = true;
    } else if (functions.count) {
        text_format(out, ". Hottest: %s, ", functions.at[0].name);
        put_flame_percent(out, functions.at[0].self_amount, flame_amount(tree, &tree->nodes.at[0]));
    }
    free(functions.at);
}

static void put_overview(text *out, const report *job, const flame_tree *tree) {
    const profile *model = job->model;
    text_format(out, "%" PRIu64 " samples", job->shown->total.count);
    if (profile_rate(model) > 0)
        text_format(out, " at %.0f Hz", profile_rate(model));
    if (is_slowed(job->shown->total))
        text_format(out, " (%s, to %.0f effective samples)",
                    has_unlike_rates(model) ? "weighed by time" : "slowed down",
                    effective_samples(job->shown->total));
    if (flame_has_weights(tree))
        text_put(out, " (weighed by their periods)");
    put_loss(out, loss_of(job->shown));
    if (job->baseline) {
        text_format(out,
                    ", %" PRIu64 " before. Red grew, blue shrank, dashed is gone, grey is noise. "
                    "Width is the mean of both %s",
                    job->baseline->total.count, job->gating->basis == BY_TIME ? "times" : "shares");
    } else {
        put_hottest(out, tree);
        if (job->shown->options->inlines)
            text_put(out, ". Inlined frames are green and in italics");
    }
    text_char(out, '.');
}

static void add_overview(text_block *block, const report *job, const flame_tree *tree) {
    text overview = {0};
    put_overview(&overview, job, tree);
    add_paragraph(block, "overview", &overview);

    text lengths = {0};
    report to_lengths = *job;
    to_lengths.out = &lengths;
    put_run_lengths(&to_lengths, "");
    add_paragraph(block, "overview", &lengths);
}

static void add_note(text_block *block, const note *added) {
    text words = {0};
    text_format(&words, "%s: %s; %s.", note_heading(added->level), text_string(&added->cause),
                added->remedy);
    add_paragraph(block, note_class(added->level), &words);
}

static void add_notes(text_block *above, text_block *below, const note_list *notes) {
    size_t warnings_below = 0;
    for (size_t i = 0; i < notes->count; i++) {
        const note *added = &notes->at[i];
        bool is_above = i < MOST_NOTES_ABOVE && added->level != NOTE_REMARK;
        add_note(is_above ? above : below, added);
        if (!is_above && added->level == NOTE_WARNING)
            warnings_below++;
    }
    if (!warnings_below)
        return;
    text words = {0};
    text_format(&words, "And %zu more warning%s, below the graph.", warnings_below,
                plural(warnings_below));
    add_paragraph(above, note_class(NOTE_WARNING), &words);
}

/* For programs and screen readers. */
static void put_description(text *out, const note_list *notes) {
    text_put(out, "<desc>");
    for (size_t i = 0; i < notes->count; i++) {
        put_xml(out, text_span(&notes->at[i].cause));
        text_put(out, "; ");
        put_xml(out, span_of(notes->at[i].remedy));
        text_char(out, '\n');
    }
    text_put(out, "</desc>\n");
}

static void put_opening(text *out, unsigned height) {
    text_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    text_format(out,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                "viewBox=\"0 0 %d %u\" font-size=\"12\">\n",
                PAGE_WIDTH, height, PAGE_WIDTH, height);
    text_format(out, "<style>%s%s</style>\n", asset_flame_css, asset_graph_css);
    text_put(out, "<rect class=\"backdrop\" fill=\"white\" width=\"100%\" height=\"100%\"/>\n");
}

static void put_block(text *out, const char *name, const text_block *block, unsigned top) {
    text_format(out, "<g id=\"%s\" transform=\"translate(0,%u)\">\n", name, top);
    text_put(out, text_string(&block->markup));
    text_put(out, "</g>\n");
}

static void put_scripts(text *out, const flame_tree *tree) {
    text_put(out, "<script type=\"application/json\" id=\"tree\">");
    put_flame_data(out, tree);
    text_put(out, "</script>\n<script><![CDATA[\n");
    put_flame_scripts(out);
    text_put(out, asset_graph_js);
    text_put(out, "]]></script>\n");
}

/* All that the picture is made from, and that has to be freed afterwards. */
typedef struct {
    flame_tree tree;
    note_list notes;
    text_block above, below;
} picture_parts;

static bool put_picture(const report *job, picture_parts *parts) {
    const flame_tree *tree = &parts->tree;
    if (!flame_tree_build(&parts->tree, job))
        return false;
    if (!collect_notes(job, &parts->notes))
        return false;
    add_heading(&parts->above, job);
    add_overview(&parts->above, job, tree);
    add_notes(&parts->above, &parts->below, &parts->notes);
    if (parts->above.markup.failed || parts->below.markup.failed)
        return false;

    text *out = job->out;
    flame_area area = {.left = MARGIN, .top = parts->above.height + MARGIN, .width = GRAPH_WIDTH};
    unsigned graph_bottom = area.top + flame_height(tree, area.width);
    put_opening(out, graph_bottom + parts->below.height + MARGIN);
    put_description(out, &parts->notes);
    put_block(out, "above", &parts->above, 0);
    if (!put_flame_frames(out, tree, area))
        return false;
    put_block(out, "below", &parts->below, graph_bottom);
    put_scripts(out, tree);
    text_put(out, "</svg>\n");
    return true;
}

bool write_svg(const report *job) {
    picture_parts parts = {0};
    bool ok = put_picture(job, &parts);
    flame_tree_free(&parts.tree);
    free_notes(&parts.notes);
    free(parts.above.markup.at);
    free(parts.below.markup.at);
    return ok;
}
