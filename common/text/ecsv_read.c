#include "common/text/ecsv.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "common/base/array.h"

/* libyaml's time grows with the square of the depth and of the number of anchors, and aliases can make a value endless.
 */
enum { DEEPEST = 100, MOST_ANCHOR_BYTES = 1 << 16, MOST_TOKENS = 1 << 22 };

struct EcsvHeader {
    const Text *text;
    yaml_document_t document;
    char *bytes; /* the YAML while it is loaded, and then the value last found */
    size_t size, capacity;
    size_t steps;             /* of the current search */
    const yaml_node_t *rival; /* a second and different value that it met for a key */
};

bool ecsv_is(const Text *text)
{
    Lines lines = lines_of(text);
    Span first;
    if (!lines_next_any(&lines) || !lines_comment(&lines, &first))
        return false;
    first = span_trim(first);
    return span_take(&first, "%ECSV");
}

static bool append(EcsvHeader *header, const void *bytes, size_t size, Status *status)
{
    char *grown = array_grow(header->bytes, &header->capacity, header->size + size, 1, "bytes of a header", status);
    if (!grown)
        return false;
    memcpy(grown + header->size, bytes, size);
    header->bytes = grown;
    header->size += size;
    return true;
}

/* YAML is UTF-8 without control characters, and has more line breaks than we count. A comment may hold any byte. */
static bool append_character(EcsvHeader *header, const unsigned char **text, Status *status)
{
    const unsigned char *start = *text;
    const uint32_t code = utf8_take(text);
    if ((code < ' ' && code != '\t') || (code > '~' && code < 0xa0) || code / 2 == 0x2028 / 2 || code / 2 == 0xfffe / 2)
        return append(header, "?", 1, status);
    if (code == 0xa0) /* a no-break space */
        return append(header, " ", 1, status);
    if (code > '~' && *text - start == 1)
        return append(header, (unsigned char[]){0xc0 | *start >> 6, *start & 0xbf}, 2, status);
    return append(header, start, (size_t)(*text - start), status);
}

/* A comment's part of the YAML, without the padding and the quoted cells that a spreadsheet may have given it. Any
 * table may have remarks, which here are the comments with another mark, and words or dashes at the margin with no
 * colon. */
static bool append_line(EcsvHeader *header, const Lines *lines, Span comment, bool padded, Status *status)
{
    bool quoted = *lines->line.start == '"';
    const bool has_cells = padded || quoted, marked = comment.start[-1] == '#';
    if (!has_cells)
        comment.end = span_trim(lines->whole).end;
    comment.start += span_blank(comment);
    if (!marked || ((char_is_letter(*comment.start) || !strncmp(comment.start, "---", 3)) && !span_find(comment, ':')))
        return true;
    for (const unsigned char *c = (const unsigned char *)comment.start; c < (const unsigned char *)comment.end;) {
        if (has_cells && *c == '"' && (quoted || c[-1] == ',' || c[-1] == ';')) {
            const bool doubled = *++c == '"' && quoted;
            quoted = doubled || !quoted;
            if (!doubled)
                continue;
        }
        if (!append_character(header, &c, status))
            return false;
    }
    return true;
}

/* The comments at the top as one YAML document, with every line at its number in the file. */
static bool gather_yaml(EcsvHeader *header, Status *status)
{
    Lines lines = lines_of(header->text);
    lines_next_any(&lines);
    const bool padded = lines.line.end != span_trim(lines.whole).end;
    bool ok = append(header, "---", 3, status);
    Span comment;
    for (size_t number = 1; ok && lines_next_any(&lines) && lines_comment(&lines, &comment);) {
        for (; ok && number < lines.number; number++)
            ok = append(header, "\n", 1, status);
        ok = ok && append_line(header, &lines, comment, padded, status);
    }
    return ok;
}

static Lines line_at(const EcsvHeader *header, yaml_mark_t mark)
{
    return (Lines){.text = header->text, .number = mark.line + 1};
}

/* Passes a header that is not YAML, since loading it will say more. */
static bool check_limits(EcsvHeader *header, yaml_parser_t *parser, Status *status)
{
    size_t tokens = 0, anchor_bytes = 0;
    int depth = 0;
    for (yaml_token_t token; yaml_parser_scan(parser, &token) && token.type != YAML_STREAM_END_TOKEN;) {
        const yaml_token_type_t type = token.type;
        const Lines where = line_at(header, token.start_mark);
        if (type == YAML_ANCHOR_TOKEN || type == YAML_ALIAS_TOKEN)
            anchor_bytes += token.end_mark.index - token.start_mark.index;
        yaml_token_delete(&token);
        depth += type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN ||
                 type == YAML_BLOCK_SEQUENCE_START_TOKEN || type == YAML_BLOCK_MAPPING_START_TOKEN;
        depth -= depth > 0 && (type == YAML_FLOW_SEQUENCE_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN ||
                               type == YAML_BLOCK_END_TOKEN);
        if (depth > DEEPEST || anchor_bytes > MOST_ANCHOR_BYTES || ++tokens > MOST_TOKENS)
            return lines_fail(&where, status, "found more levels, aliases or items than an ECSV header may have");
    }
    return true;
}

static bool load(EcsvHeader *header, yaml_parser_t *parser, Status *status)
{
    yaml_token_t next = {0};
    const bool loaded = yaml_parser_load(parser, &header->document) && yaml_parser_scan(parser, &next);
    const bool ended = next.type == YAML_STREAM_END_TOKEN;
    const Lines where = line_at(header, loaded ? next.start_mark : parser->problem_mark);
    yaml_token_delete(&next);
    if (parser->error == YAML_MEMORY_ERROR)
        return fail_with(status, ERROR_HOST, "%s: not enough memory for the ECSV header", header->text->name);
    if (parser->context)
        return lines_fail(&where, status, "the ECSV header is not valid YAML: %s (%s, from line %zu)", parser->problem,
                          parser->context, parser->context_mark.line + 1);
    return ended || lines_fail(&where, status, "the ECSV header is not valid YAML: %s",
                               loaded ? "found text after its end" : parser->problem);
}

static bool parse_with(EcsvHeader *header, bool (*pass)(EcsvHeader *, yaml_parser_t *, Status *), Status *status)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return fail_with(status, ERROR_HOST, "not enough memory for a YAML parser");
    yaml_parser_set_input_string(&parser, (const unsigned char *)header->bytes, header->size);
    const bool ok = pass(header, &parser, status);
    yaml_parser_delete(&parser);
    return ok;
}

EcsvHeader *ecsv_open(const Text *text, Status *status)
{
    EcsvHeader *header = array_new(1, sizeof *header, "ECSV headers", status);
    if (!header)
        return NULL;
    header->text = text;
    if (!ecsv_is(text) ||
        (gather_yaml(header, status) && parse_with(header, check_limits, status) && parse_with(header, load, status)))
        return header;
    ecsv_close(header);
    return NULL;
}

void ecsv_close(EcsvHeader *header)
{
    if (!header)
        return;
    yaml_document_delete(&header->document);
    free(header->bytes);
    free(header);
}

/* The item at that place in a list. NULL past its end, if it is no list, or if the search has gone on too long. */
static yaml_node_t *item_of(EcsvHeader *header, const yaml_node_t *list, ptrdiff_t i)
{
    if (!list || list->type != YAML_SEQUENCE_NODE || ++header->steps > MOST_TOKENS ||
        i >= list->data.sequence.items.top - list->data.sequence.items.start)
        return NULL;
    return yaml_document_get_node(&header->document, list->data.sequence.items.start[i]);
}

static Span scalar_of(const yaml_node_t *node)
{
    if (!node || node->type != YAML_SCALAR_NODE)
        return span_of("");
    const char *start = (const char *)node->data.scalar.value;
    return (Span){start, start + node->data.scalar.length};
}

static bool same_bytes(Span a, Span b)
{
    return span_length(a) == span_length(b) && !span_empty(a) && memcmp(a.start, b.start, span_length(a)) == 0;
}

/* A key's value in a mapping, or in an ordered one, which is a list of mappings. */
static yaml_node_t *value_of(EcsvHeader *header, const yaml_node_t *node, const char *key)
{
    yaml_node_t *exact = NULL, *in_other_case = NULL;
    const yaml_node_t *map = node && node->type == YAML_MAPPING_NODE ? node : item_of(header, node, 0);
    for (ptrdiff_t i = 1; map; map = item_of(header, node, i++)) {
        if (map->type != YAML_MAPPING_NODE)
            continue;
        for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top; pair++) {
            const Span name = scalar_of(yaml_document_get_node(&header->document, pair->key));
            yaml_node_t *value = yaml_document_get_node(&header->document, pair->value);
            header->steps += 1 + (exact && span_is(name, key) ? span_length(scalar_of(value)) : 0);
            if (header->steps > MOST_TOKENS)
                return NULL;
            if (!same_bytes(name, span_of(key)))
                in_other_case = !in_other_case && span_is(name, key) ? value : in_other_case;
            else if (!exact)
                exact = value;
            else if (!same_bytes(scalar_of(value), scalar_of(exact)))
                header->rival = value;
        }
    }
    return exact ? exact : in_other_case;
}

static bool append_value(EcsvHeader *header, const yaml_node_t *node, int depth, const char *key, Status *status)
{
    const Lines where = line_at(header, node->start_mark);
    const Span scalar = scalar_of(node);
    if (node->type == YAML_MAPPING_NODE)
        return lines_fail(&where, status,
                          "found a YAML mapping (a NumPy array, a Quantity, or braces without quotes round them), "
                          "expected a number, a string or a plain list for %s",
                          key);
    if (depth > DEEPEST || header->size + span_length(scalar) > MOST_TOKENS)
        return lines_fail(&where, status, "found a value for %s that is too long or too deeply nested", key);
    if (node->type == YAML_SCALAR_NODE)
        return depth > 0 && span_empty(scalar) ? append(header, "null", 4, status)
                                               : append(header, scalar.start, span_length(scalar), status);
    bool ok = append(header, "[", 1, status);
    const yaml_node_t *item;
    for (ptrdiff_t i = 0; ok && (item = item_of(header, node, i)); i++)
        ok = (i == 0 || append(header, "; ", 2, status)) && append_value(header, item, depth + 1, key, status);
    return ok && append(header, "]", 1, status);
}

static bool deliver(EcsvHeader *header, const yaml_node_t *node, const char *key, EcsvValue *value, Status *status)
{
    if (header->rival) {
        const Lines where = line_at(header, header->rival->start_mark);
        return lines_fail(&where, status, "found this key again with another value, expected it only once");
    }
    header->size = 0;
    if (node && !append_value(header, node, 0, key, status))
        return false;
    if (header->steps > MOST_TOKENS)
        return fail(status, "%s: found more items than an ECSV header may have, with its aliases", header->text->name);
    header->steps = 0;
    for (size_t i = 0; i < header->size; i++)
        if ((unsigned char)header->bytes[i] < ' ')
            header->bytes[i] = ' ';
    *value = (EcsvValue){.found = node};
    if (node) {
        value->text = span_trim((Span){header->bytes, header->bytes + header->size});
        value->where = line_at(header, node->start_mark);
    }
    return true;
}

bool ecsv_find_entry(EcsvHeader *header, const char *key, EcsvValue *value, Status *status)
{
    const yaml_node_t *meta = value_of(header, yaml_document_get_root_node(&header->document), "meta");
    return deliver(header, value_of(header, meta, key), key, value, status);
}

bool ecsv_find_in_column(EcsvHeader *header, Span name, const char *key, EcsvValue *value, Status *status)
{
    const yaml_node_t *columns = value_of(header, yaml_document_get_root_node(&header->document), "datatype");
    const yaml_node_t *column = item_of(header, columns, 0);
    for (ptrdiff_t i = 1; column && !same_bytes(scalar_of(value_of(header, column, "name")), name); i++)
        column = item_of(header, columns, i);
    return deliver(header, value_of(header, column, key), key, value, status);
}
