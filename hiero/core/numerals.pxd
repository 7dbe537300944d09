# Reading and writing decimal numbers in text files, faster than the C library and whatever the locale.

from libc.math cimport NAN, floor, log10, pow
from libc.stdint cimport int64_t, uint64_t

cdef enum:
    MAX_NUMERAL = 24  # bytes that a writer may use


cdef inline bint is_digit(char byte) noexcept nogil:
    return c"0" <= byte <= c"9"


cdef inline int64_t read_natural(const char* start, const char* end) noexcept nogil:
    """The value of one to nine digits, or -1 for any other text."""
    cdef int64_t value = 0
    if not 0 < end - start < 10:
        return -1
    while start < end:
        if not is_digit(start[0]):
            return -1
        value = 10 * value + start[0] - c"0"
        start += 1
    return value


cdef inline bint read_link(const char* start, const char* end, int64_t* source, int64_t* target) noexcept nogil:
    """Whether the text is a link such as `3-4`."""
    cdef const char* dash = start
    while dash < end and dash[0] != c"-":
        dash += 1
    source[0] = read_natural(start, dash)
    target[0] = read_natural(dash + 1, end) if dash < end else -1
    return source[0] >= 0 and target[0] >= 0


cdef inline double scaled(double value, int64_t exponent) noexcept nogil:
    """value * 10 ** exponent"""
    cdef double power = 1
    cdef int64_t _
    if not -22 <= exponent <= 22:
        return value * pow(10, exponent) if value else 0
    for _ in range(exponent if exponent > 0 else -exponent):
        power *= 10
    return value * power if exponent > 0 else value / power


cdef inline double read_real(const char* start, const char* end) noexcept nogil:
    """The value of a number such as `-1.5e-3`, or NaN for any other text."""
    cdef bint negative = start < end and start[0] == c"-", after_point = False, has_digit = False
    cdef uint64_t digits = 0
    cdef int64_t exponent = 0, written
    start += negative or (start < end and start[0] == c"+")
    while start < end and (is_digit(start[0]) or (start[0] == c"." and not after_point)):
        if start[0] == c".":
            after_point = True
        elif digits < 100000000000000000ULL:
            digits, has_digit = 10 * digits + (start[0] - c"0"), True
            exponent -= after_point
        else:
            exponent += not after_point
        start += 1
    if start < end:
        if end - start < 2 or start[0] not in b"eE":
            return NAN
        written = read_natural(start + 1 + (start[1] in b"+-"), end)
        if written < 0:
            return NAN
        exponent += -written if start[1] == c"-" else written
    return scaled(-<double>digits if negative else <double>digits, exponent) if has_digit else NAN


cdef inline char* write_digits(char* out, uint64_t value, int count) noexcept nogil:
    """The last `count` digits. Like every writer here, it returns the end of what it wrote."""
    cdef int i
    for i in range(count - 1, -1, -1):
        out[i] = c"0" + value % 10
        value //= 10
    return out + count


cdef inline char* write_natural(char* out, uint64_t value) noexcept nogil:
    cdef int count = 1
    cdef uint64_t rest = value
    while rest >= 10:
        rest //= 10
        count += 1
    return write_digits(out, value, count)


cdef inline char* write_link(char* out, uint64_t source, uint64_t target) noexcept nogil:
    out = write_natural(out, source)
    out[0] = c"-"
    return write_natural(out + 1, target)


cdef inline char* write_decimal(char* out, double value, int decimals) noexcept nogil:
    """A value that is not negative, rounded to this many decimals, without trailing zeros."""
    cdef uint64_t digits = <uint64_t>(scaled(value, decimals) + 0.5), rest
    cdef int i, count = 1
    while decimals and digits % 10 == 0:
        digits, decimals = digits // 10, decimals - 1
    rest = digits
    while rest >= 10:
        rest, count = rest // 10, count + 1
    count = max(count, decimals + 1)
    for i in range(count, count - decimals, -1):
        out[i], digits = c"0" + digits % 10, digits // 10
    write_digits(out, digits, count - decimals)[0] = c"."
    return out + count + (decimals > 0)


cdef inline char* write_real(char* out, double value) noexcept nogil:
    """A finite value, to seven significant digits."""
    cdef int exponent, decimals = 6
    cdef double leading
    if value < 0:
        out[0] = c"-"
        out, value = out + 1, -value
    if value == 0:
        return write_natural(out, 0)
    if 1e-4 <= value < 1e7:
        leading = value
        while leading >= 10:
            leading, decimals = leading * 0.1, decimals - 1
        while leading < 1:
            leading, decimals = leading * 10, decimals + 1
        return write_decimal(out, value, max(decimals, 0))
    exponent = max(<int>floor(log10(value)), -300)
    out = write_decimal(out, scaled(value, -exponent), 6)
    out[0], out[1] = c"e", c"-" if exponent < 0 else c"+"
    return write_natural(out + 2, -exponent if exponent < 0 else exponent)
