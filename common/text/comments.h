/* What the comments above a table say of its columns, outside its header. For preamble.c alone. */
#ifndef COMMON_TEXT_COMMENTS_H
#define COMMON_TEXT_COMMENTS_H

#include "common/text/table.h"

/* A comment without its marks, and without the brackets of a list as Python prints it. False for another line. */
bool comment_words(const Lines *lines, Span *text);

/* Once the columns are placed: fails if a comment gives one of them another unit or another place. */
bool comments_check(const Table *table, Status *status);

#endif
