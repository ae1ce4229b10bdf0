#include "formats/npy.h"

#include "base/files.h"
#include "base/half.h"
#include "formats/table_shape.h"

#include <errno.h>
#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = 6, MOST_AXES = 32, HEADER_ALIGNMENT = 64, CHUNK_BYTES = 1 << 14 };

typedef struct {
    FILE *file;
    char kind; /* 'f', 'i', 'u' or 'b' */
    int width; /* bytes of a value */
    bool big_endian, fortran_order;
    int axes, shape[MOST_AXES];
    int rows, cols;
} Npy;

static void npy_close(Npy *npy) {
    if (npy->file)
        fclose(npy->file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Npy, npy_close)

static bool damaged(GError **error) {
    return fail(error, ERROR_INPUT, "its header is damaged; save it again with numpy.save");
}

static uint64_t load_bits(const unsigned char *bytes, int width, bool big_endian) {
    uint64_t bits = 0;
    for (int i = 0; i < width; i++)
        bits = bits << 8 | bytes[big_endian ? i : width - 1 - i];
    return bits;
}

/* The header is a Python dictionary. This is where a key's value starts, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool parse_type(Npy *npy, const char *type, GError **error) {
    type += npy->big_endian = *type == '>';
    type += *type && strchr("<|=", *type);
    if (*type == 'O')
        return fail(error, ERROR_INPUT,
                    "it holds pickled Python objects, which are unsafe to load; if you trust it, "
                    "convert it with numpy.save(NEW, numpy.array(numpy.load(OLD, "
                    "allow_pickle=True).tolist(), 'float32'))");
    static const char *const known[] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                        "i8", "u1", "u2", "u4", "u8", "b1"};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(type, known[i]) && !g_ascii_isdigit(type[2])) {
            npy->kind = type[0];
            npy->width = type[1] - '0';
            return true;
        }
    return fail(error, ERROR_INPUT,
                "it does not hold plain real numbers; save it as array.astype('float32')");
}

static bool parse_shape(Npy *npy, const char *at, GError **error) {
    if (*at++ != '(')
        return damaged(error);
    for (at += strspn(at, " "); *at != ')'; at += strspn(at, "L, ")) {
        if (!g_ascii_isdigit(*at) || npy->axes == MOST_AXES)
            return damaged(error);
        guint64 length = g_ascii_strtoull(at, (char **)&at, 10);
        npy->shape[npy->axes++] = (int)MIN(length, G_MAXINT);
    }
    /* A batch of one, as models return it, is not a recording of one row. */
    while (npy->axes > 2 && npy->shape[0] == 1)
        memmove(npy->shape, npy->shape + 1, --npy->axes * sizeof(int));
    int64_t cols = 1;
    for (int axis = 1; axis < npy->axes; axis++)
        cols = MIN(cols * npy->shape[axis], G_MAXINT);
    npy->rows = npy->shape[0];
    npy->cols = (int)cols;
    if (npy->rows == 0 || npy->cols == 0)
        return fail(error, ERROR_INPUT, "it holds no table; save one row for each sample");
    return MAX(npy->rows, npy->cols) <= LIMIT_TABLE_ROWS ||
           fail(error, ERROR_LIMIT, "it has more than the limit of %d rows or columns; split it",
                LIMIT_TABLE_ROWS);
}

static bool read_header(Npy *npy, GError **error) {
    unsigned char start[MAGIC_SIZE + 2] = {0}, length_bytes[4];
    if (fread(start, sizeof start, 1, npy->file) != 1 || memcmp(start, MAGIC, MAGIC_SIZE) != 0)
        return fail(error, ERROR_INPUT, "it is %s; save one array with numpy.save",
                    start[0] == 0x80              ? "a Python pickle, which is unsafe to load"
                    : memcmp(start, "PK", 2) == 0 ? "an archive (.npz or torch.save)"
                                                  : "not a NumPy file");
    int length_size = start[MAGIC_SIZE] == 1 ? 2 : 4;
    if (start[MAGIC_SIZE] > 3 || fread(length_bytes, length_size, 1, npy->file) != 1)
        return damaged(error);
    size_t length = load_bits(length_bytes, length_size, false);
    if (length > LIMIT_HEADER)
        return fail(error, ERROR_LIMIT,
                    "its header is over the limit of %d bytes; save it again with numpy.save",
                    LIMIT_HEADER);
    g_autofree char *header = alloc_new(char, length + 1, error);
    if (!header)
        return false;
    if (fread(header, 1, length, npy->file) != length)
        return damaged(error);
    const char *order = value_of(header, "fortran_order");
    npy->fortran_order = g_str_has_prefix(order, "True");
    if (!npy->fortran_order && !g_str_has_prefix(order, "False"))
        return damaged(error);
    return parse_type(npy, value_of(header, "descr"), error) &&
           parse_shape(npy, value_of(header, "shape"), error);
}

static bool npy_open(Npy *npy, const char *path, GError **error) {
    struct stat status;
    npy->file = fopen(path, "rbe");
    if (!npy->file || fstat(fileno(npy->file), &status) != 0)
        return fail(error, ERROR_IO, "%s: %s; check the path", path, g_strerror(errno));
    if (!read_header(npy, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    return status.st_size - ftello(npy->file) >= (off_t)npy->rows * npy->cols * npy->width ||
           fail(
               error, ERROR_INPUT,
               "%s is cut short: it lacks some of its %d rows of %d columns; copy or save it again",
               path, npy->rows, npy->cols);
}

bool npy_shape(const char *path, int *rows, int *cols, GError **error) {
    g_auto(Npy) npy = {0};
    if (!npy_open(&npy, path, error))
        return false;
    *rows = npy.rows;
    *cols = npy.cols;
    return true;
}

static double decode(const Npy *npy, const unsigned char *bytes) {
    uint64_t bits = load_bits(bytes, npy->width, npy->big_endian);
    if (npy->kind == 'i') {
        uint64_t sign = 1ULL << (8 * npy->width - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (npy->kind != 'f')
        return (double)bits;
    if (npy->width < 8)
        return npy->width == 2 ? half_to_float((uint16_t)bits) : float_from_bits((uint32_t)bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Where the file's next value belongs, with the row as index[0]. */
typedef struct {
    int index[MOST_AXES];
    int column;
} Place;

static void advance(Place *place, const Npy *npy) {
    if (!npy->fortran_order) {
        if (++place->column == npy->cols) {
            place->column = 0;
            place->index[0]++;
        }
        return;
    }
    for (int axis = 0; axis < npy->axes && ++place->index[axis] == npy->shape[axis]; axis++)
        place->index[axis] = 0;
    place->column = 0;
    for (int axis = 1; axis < npy->axes; axis++)
        place->column = place->column * npy->shape[axis] + place->index[axis];
}

bool npy_read(const char *path, bool transposed, Matrix *matrix, GError **error) {
    g_auto(Npy) npy = {0};
    g_auto(Matrix) table = {0};
    if (!npy_open(&npy, path, error) || !table_alloc(&table, path, transposed ? npy.cols : npy.rows,
                                                     transposed ? npy.rows : npy.cols, error))
        return false;
    unsigned char chunk[CHUNK_BYTES];
    Place place = {0};
    for (size_t left = matrix_size(table), count; left > 0; left -= count) {
        count = MIN(left, sizeof chunk / npy.width);
        if (fread(chunk, npy.width, count, npy.file) != count)
            return fail(error, ERROR_IO, "%s could not be read to its end; copy it again", path);
        for (size_t i = 0; i < count; i++, advance(&place, &npy)) {
            double value = decode(&npy, chunk + i * npy.width);
            int row = place.index[0], column = place.column;
            if (!(fabs(value) <= FLT_MAX))
                return fail(error, ERROR_INPUT,
                            "%s has %s in row %d, column %d (counting from 0); replace it, for "
                            "example with numpy.nan_to_num",
                            path, isnan(value) ? "NaN" : "an infinite or too large value", row,
                            column);
            matrix_row(table, transposed ? column : row)[transposed ? row : column] = (float)value;
        }
    }
    matrix_clear(matrix);
    *matrix = matrix_steal(&table);
    return true;
}

/* One size for every shape, so that rows can be added. */
enum { WRITTEN_HEADER = 2 * HEADER_ALIGNMENT };

/* A zero follows the header. */
static void print_header(char *bytes, int rows, int cols) {
    enum { DICTIONARY_AT = MAGIC_SIZE + 4 };
    g_autofree char *dictionary =
        g_strdup_printf("{'descr': '%cf4', 'fortran_order': False, 'shape': (%d, %d), }",
                        G_BYTE_ORDER == G_BIG_ENDIAN ? '>' : '<', rows, cols);
    snprintf(bytes, WRITTEN_HEADER + 1, MAGIC "%c%c%c%c%-*s\n", 1, 0,
             WRITTEN_HEADER - DICTIONARY_AT, 0, WRITTEN_HEADER - DICTIONARY_AT - 1, dictionary);
}

bool npy_write(const char *path, Matrix matrix, GError **error) {
    size_t data_size = matrix_size(matrix) * sizeof(float);
    g_autofree char *bytes = alloc_new(char, WRITTEN_HEADER + data_size + 1, error);
    if (!bytes)
        return false;
    print_header(bytes, matrix.rows, matrix.cols);
    if (data_size > 0)
        memcpy(bytes + WRITTEN_HEADER, matrix.data, data_size);
    return file_write(path, bytes, WRITTEN_HEADER + data_size, error);
}

bool npy_append(const char *path, int rows_before, Matrix more, GError **error) {
    char header[WRITTEN_HEADER + 1];
    print_header(header, rows_before + more.rows, more.cols);
    FILE *file = fopen(path, "r+be");
    bool written = file && fwrite(header, WRITTEN_HEADER, 1, file) == 1 &&
                   fseek(file, 0, SEEK_END) == 0 &&
                   fwrite(more.data, sizeof(float), matrix_size(more), file) == matrix_size(more) &&
                   fflush(file) == 0 && fsync(fileno(file)) == 0;
    written = file && fclose(file) == 0 && written;
    return written ||
           fail(error, ERROR_IO, "cannot write %s (%s); free some space, or choose another place",
                path, g_strerror(errno));
}
