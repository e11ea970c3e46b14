/* What every writer is given, and the table of writers. */
#ifndef SCFW_REPORT_REPORT_H
#define SCFW_REPORT_REPORT_H

#include "analysis/gate.h"
#include "image/image.h"
#include "report/script.h"
#include "source/disassembly.h"
#include "source/source_text.h"

typedef struct {
    uint64_t limit; /* rows; 0: all */
    bool by_total;
    bool shows_source; /* the page's hot lines come with their text */
    pattern_list callers, callees;
    pattern_list functions; /* to annotate */
} table_options;

typedef enum { ROLE_PROFILE, ROLE_DIFF, ROLE_CHECK } writer_role;

typedef struct {
    const profile *model;
    view *shown;
    const doubt_list *doubts; /* the profile's and the filters'; empty while samples stream */
    const view *baseline;     /* NULL if there is none */
    const doubt_list *baseline_doubts;
    const gate_result *checked;
    const table_options *tables;
    const gate_options *gating;
    const image_list *images;
    source_finder *sources; /* reads no file until it is asked for one */
    const disassembler *disassembly;
    bool is_forced; /* by --force */
    script_progress *script;
    text *out;
    diag *log;
} report;

typedef bool report_writer(const report *job);
typedef bool sample_writer(const report *job, const sample *named);

typedef struct {
    scfw_format format;
    writer_role role;
    const char *name, *suffix; /* for --format and -o; NULL if there is none */
    unsigned detail;           /* DETAIL_ flags */
    unsigned optional_detail;  /* those that it does without if the captures were read already */
    unsigned style;            /* VIEW_ flags */
    /* It has one of these. The second is for an output with an entry for each sample. */
    report_writer *write;
    sample_writer *write_sample;
} writer;

/* NULL for a number that is no format. */
const writer *writer_of(scfw_format format);

report_writer write_folded, write_svg, write_html, write_pprof, write_speedscope, write_json,
    write_saved, write_top, write_diff, write_diff_folded, write_check, write_check_junit,
    write_check_markdown, write_doctor, write_annotation, write_trace;
sample_writer write_compat_sample, write_script_sample;

#endif
