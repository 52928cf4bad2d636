#include "base/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FEWEST_COLUMNS = 60, MOST_COLUMNS = 100000 };

int terminal_width(FILE *file) {
    const char *chosen = getenv("GPUBENCH_WIDTH");
    long width = chosen ? strtol(chosen, NULL, 10) : 0;
    if (width > 0)
        return width < FEWEST_COLUMNS ? FEWEST_COLUMNS : width > MOST_COLUMNS ? MOST_COLUMNS : (int)width;
    struct winsize size;
    if (ioctl(fileno(file), TIOCGWINSZ, &size) != 0 || !size.ws_col || size.ws_col > TERMINAL_WIDTH)
        return TERMINAL_WIDTH;
    return size.ws_col < FEWEST_COLUMNS ? FEWEST_COLUMNS : size.ws_col;
}

const char *terminal_style(const char *code) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool coloured =
        isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    return coloured ? code : "";
}

static int columns_of(const char *text, size_t length) {
    int columns = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\033')
            i += strcspn(text + i, "m");
        else
            columns += (text[i] & 0xc0) != 0x80;
    }
    return columns;
}

int terminal_columns(const char *text) {
    return columns_of(text, strlen(text));
}

/* A margin stays with its ratio, and a unit of time with its number. */
static size_t word_length(const char *word) {
    static const char *const attached[] = {" ±", " ns", " us", " ms"};
    size_t length = strcspn(word, " \n");
    for (size_t i = 0; i < COUNT_OF(attached); i++)
        if (length && strchr("0123456789x", word[length - 1]) &&
            strncmp(word + length, attached[i], strlen(attached[i])) == 0)
            return length + 1 + strcspn(word + length + 1, " \n");
    return length;
}

void terminal_wrap(FILE *file, const char *text, int column, int indent) {
    int width = terminal_width(file);
    while (*text) {
        size_t blanks = strspn(text, " "), length = word_length(text + blanks);
        const char *word = text + blanks;
        if (columns_of(word, length) > width - indent && strcspn(word, ",") < length)
            length = strcspn(word, ",") + 1;
        int columns = columns_of(word, length);
        if (*word == '\n') {
            fputc('\n', file);
            column = 0;
            length = 1;
        } else if (length && column > indent && column + (int)blanks + columns > width) {
            fprintf(file, "\n%*s%.*s", indent, "", (int)length, word);
            column = indent + columns;
        } else if (length) {
            fwrite(text, 1, blanks + length, file);
            column += (int)blanks + columns;
        }
        text = word + length;
    }
    fputc('\n', file);
}

void terminal_print(int indent, const char *format, ...) {
    va_list arguments;
    char *text;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0) {
        terminal_wrap(stdout, text, 0, indent);
        free(text);
    }
}

static bool is_dropped;

bool terminal_drop_if_unread(void) {
    int cause = errno;
    struct pollfd output = {STDOUT_FILENO, POLLOUT};
    struct stat status;
    bool is_unread = fstat(STDOUT_FILENO, &status) == 0 &&
                     (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) && poll(&output, 1, 0) == 1 &&
                     (output.revents & (POLLERR | POLLHUP));
    int nowhere = is_unread ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    if (nowhere >= 0) {
        is_dropped = dup2(nowhere, STDOUT_FILENO) >= 0;
        close(nowhere);
    }
    if (is_dropped)
        clearerr(stdout);
    errno = cause;
    return is_dropped;
}

bool terminal_is_dropped(void) {
    return is_dropped;
}
