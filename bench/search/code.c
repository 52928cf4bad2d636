/* Text that looks like Python. Its indentation and its share of `return` follow Python 3.11's standard
 * library, in which 19% of the bytes are leading blanks, and a return that is indented twice or more comes
 * once in 1060 bytes. */
#include "bench/search/search.h"

#include "base/random.h"

#include <string.h>

/* Each page is made alone, from its number. */
enum { PAGE = 4096, LONGEST_LINE = 256, INDENT = 4 };

/* In these, @ stands for a name. */
static const char *const STATEMENTS[] = {"return @(@, @)",
                                         "return self.@",
                                         "def @(self, @, @=None):",
                                         "if @ is not None and @ in self.@:",
                                         "if not @:",
                                         "else:",
                                         "for @, @ in enumerate(self.@):",
                                         "try:",
                                         "except (ValueError, KeyError) as @:",
                                         "raise TypeError('@ must be a @, not %r' % @)",
                                         "self.@ = @",
                                         "self.@.append(@)",
                                         "@ = @.@(@, @)",
                                         "@ = len(@) - 1",
                                         "@[@] = @",
                                         "@ = self._@(@, @=@)",
                                         "@.@(@)",
                                         "@ += @[0]",
                                         "# Check that the @ of each @ is in the @.",
                                         "# This is the @ that we use for a @ with no @.",
                                         "\"\"\"Return the @ of the given @.\"\"\"",
                                         "The @ is set to the @ if it has one, and the",
                                         "'@': ('@', 0x00E9, MAX_SIZE),",
                                         "from @ import @",
                                         "class Base_@(object):",
                                         "",
                                         "",
                                         "",
                                         ""};
static const char *const NAMES[] = {
    "name",    "value",   "data",    "path",   "result", "key",     "args",     "line", "file",
    "obj",     "index",   "buffer",  "items",  "format", "state",   "encoding", "node", "size",
    "message", "handler", "options", "stream", "text",   "context", "module",   "token"};
static const uint8_t DEPTHS[] = {0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 6};

/* Returns its length. */
static size_t write_line(char *line, uint64_t bits) {
    const char *statement = STATEMENTS[bits % COUNT_OF(STATEMENTS)];
    bits /= COUNT_OF(STATEMENTS);
    size_t length = *statement ? INDENT * DEPTHS[bits % COUNT_OF(DEPTHS)] : 0;
    bits /= COUNT_OF(DEPTHS);
    memset(line, ' ', length);
    for (; *statement; statement++) {
        if (*statement != '@') {
            line[length++] = *statement;
            continue;
        }
        for (const char *name = NAMES[bits % COUNT_OF(NAMES)]; *name; name++)
            line[length++] = *name;
        bits /= COUNT_OF(NAMES);
    }
    line[length] = '\n';
    return length + 1;
}

void search_generate_code(uint8_t *text, uint64_t origin, uint64_t size, uint64_t seed) {
#pragma omp parallel for schedule(static) if (size > 1 << 18)
    for (uint64_t start = origin / PAGE * PAGE; start < origin + size; start += PAGE) {
        char page[PAGE + LONGEST_LINE];
        for (size_t length = 0; length < PAGE;)
            length += write_line(page + length, random_bits(seed, start + length));
        page[PAGE - 1] = '\n';
        uint64_t first = size_max(start, origin), end = size_min(start + PAGE, origin + size);
        memcpy(text + (first - origin), page + (first - start), end - first);
    }
}
