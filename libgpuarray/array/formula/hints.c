#include "array/formula/hints.h"

#include <stdio.h>

#include "base/integer.h"
#include "recipe/op.h"

enum { LONGEST_NAME = 32 };

/* A symbol comes before any shorter one that it begins with. */
static const ga_habit symbols[] = {
    {"&&", "and"},
    {"||", "or"},
    {"!", "not"},
    {"?", "a if condition else b"},
    {".real", "real(z)"},
    {".imag", "imag(z)"},
    {".conj", "conj(z)"},
    {".astype", "f32(x)"},
    {".*", "*"},
    {"./", "/"},
    {".^", "**"},
    {"=>", "->"},
    {0},
};

/* In lower case. */
static const ga_habit names[] = {
    {"pi", "pi"},
    {"m_pi", "pi"},
    {"m_pi_f", "pi"},
    {"m_pi_2", "pi / 2"},
    {"m_pi_4", "pi / 4"},
    {"tau", "2 * pi"},
    {"e", "e"},
    {"m_e", "e"},
    {"m_sqrt2", "sqrt(2)"},
    {"m_sqrt1_2", "sqrt(0.5)"},
    {"m_ln2", "log(2)"},
    {"m_ln10", "log(10)"},
    {"inf", "inf"},
    {"infinity", "inf"},
    {"huge_val", "inf"},
    {"nan", "nan"},
    {"true", "True"},
    {"false", "False"},

    {"int8", "i8"},
    {"int16", "i16"},
    {"int32", "i32"},
    {"int64", "i64"},
    {"uint8", "u8"},
    {"uint16", "u16"},
    {"uint32", "u32"},
    {"uint64", "u64"},
    {"float16", "f16"},
    {"float32", "f32"},
    {"float64", "f64"},
    {"complex64", "c64"},
    {"complex128", "c128"},
    {"char", "i8"},
    {"short", "i16"},
    {"int", "i32"},
    {"long", "i64"},
    {"uchar", "u8"},
    {"ushort", "u16"},
    {"uint", "u32"},
    {"unsigned", "u32"},
    {"ulong", "u64"},
    {"half", "f16"},
    {"float", "f32"},
    {"double", "f64"},

    {"max", "maximum"},
    {"min", "minimum"},
    {"absolute", "abs"},
    {"power", "pow"},
    {"arg", "angle"},
    {"phase", "angle"},
    {"conjugate", "conj"},
    {"ln", "log"},
    {"mod", "remainder"},
    {"rint", "round"},
    {"around", "round"},
    {"fix", "trunc"},
    {"clamp", "clip"},
    {"true_divide", "divide"},
    {"invert", "bitwise_invert"},
    {"left_shift", "bitwise_left_shift"},
    {"right_shift", "bitwise_right_shift"},
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arcsinh", "asinh"},
    {"arccosh", "acosh"},
    {"arctanh", "atanh"},
    {"exp2", "2 ** x"},
    {"exp10", "10 ** x"},
    {"rsqrt", "1 / sqrt(x)"},
    {"fma", "a * b + c"},
    {"fmod", "copysign(abs(a) % abs(b), a)"},
    {"deg2rad", "x * (pi / 180)"},
    {"radians", "x * (pi / 180)"},
    {"rad2deg", "x * (180 / pi)"},
    {"degrees", "x * (180 / pi)"},
    {0},
};

/* What other libraries put around a name, as in fabs, sqrtf, cexpf and int16_t. */
static const char *const prefixes[] = {"", "ga_", "native_", "convert_", "f", "c"};
static const char *const suffixes[] = {"", "f", "l", "_t", "_"};

static const char *const reductions[] = {"sum", "prod",   "mean",   "var",    "std",    "any",
                                         "all", "argmin", "argmax", "cumsum", "cumprod"};

const ga_habit *ga_foreign_symbol_at(const char *text)
{
    for (const ga_habit *habit = symbols; habit->text && strncmp(text, "!=", 2) != 0; habit++)
        if (strncmp(text, habit->text, strlen(habit->text)) == 0)
            return habit;
    return NULL;
}

/* A formula's word for a name in lower case, or NULL. */
static const char *translated(ga_word name)
{
    for (const ga_habit *habit = names; habit->text; habit++)
        if (ga_word_is(name, habit->text))
            return habit->instead;
    const ga_op *op = ga_op_named(name.start, (size_t)name.length);
    const ga_dtype dtype = ga_dtype_named(name.start, (size_t)name.length);
    return op ? op->name : dtype ? ga_dtype_name(dtype) : NULL;
}

/* What lies between the two, or an empty word if the name does not have them. */
static ga_word stem_of(const char *name, const char *prefix, const char *suffix)
{
    const size_t before = strlen(prefix), after = strlen(suffix), length = strlen(name);
    if (length < before + 2 + after || strncmp(name, prefix, before) != 0 ||
        strcmp(name + length - after, suffix) != 0)
        return (ga_word){name, before + after == 0 ? (int)length : 0};
    return (ga_word){name + before, (int)(length - before - after)};
}

static const char *word_for(ga_word name)
{
    char lower[LONGEST_NAME + 1] = "";
    for (int i = 0; i < name.length && name.length <= LONGEST_NAME; i++)
        lower[i] = ga_lowered(name.start[i]);
    const char *word = NULL;
    for (int i = 0; i < GA_LENGTH(prefixes) && !word; i++)
        for (int k = 0; k < GA_LENGTH(suffixes) && !word; k++)
            word = translated(stem_of(lower, prefixes[i], suffixes[k]));
    return word;
}

/* The name after a module's, as in np.sqrt and std::sqrt, or an empty word. */
static ga_word member_of(ga_word name)
{
    const char *next = name.start + name.length;
    return ga_identifier_at(next + (*next == '.' ? 1 : strncmp(next, "::", 2) == 0 ? 2 : 0));
}

static bool is_reduction(ga_word name)
{
    for (int i = 0; i < GA_LENGTH(reductions); i++)
        if (ga_word_is(name, reductions[i]))
            return true;
    return false;
}

ga_hint ga_hint_for_name(ga_word name)
{
    const bool has_module = member_of(name).length > 0;
    while (member_of(name).length > 0)
        name = member_of(name);
    const char *word = word_for(name);
    const bool is_called = *ga_past_spaces(name.start + name.length) == '(';
    const bool lacks_call = word && !is_called &&
                            (ga_op_named(word, strlen(word)) || ga_dtype_named(word, strlen(word)));

    ga_hint hint = {""};
    if (is_called && is_reduction(name))
        snprintf(hint.text, sizeof hint.text, ": a formula is elementwise, so pass it a ga_%.*s",
                 name.length, name.start);
    else if (word && !(is_called && !has_module && ga_word_is(name, word)))
        snprintf(hint.text, sizeof hint.text, ": write \"%s%s\"%s", word, lacks_call ? "(...)" : "",
                 has_module ? ", with no module" : "");
    else if (has_module)
        snprintf(hint.text, sizeof hint.text, ": a formula has no modules");
    return hint;
}

ga_hint ga_hint_for_suffix(ga_word number, ga_word suffix)
{
    ga_hint hint = {""};
    if (suffix.length == 0 || number.length + suffix.length > LONGEST_NAME)
        return hint;
    if (strspn(suffix.start, "fFlLuU") == (size_t)suffix.length)
        snprintf(hint.text, sizeof hint.text, ": write \"%.*s\", which takes the array's dtype",
                 number.length, number.start);
    else if (ga_word_is(suffix, "i") || ga_word_is(suffix, "I"))
        snprintf(hint.text, sizeof hint.text, ": write \"%.*sj\"", number.length, number.start);
    else if (*suffix.start != '_' && !ga_word_is(suffix, "e"))
        snprintf(hint.text, sizeof hint.text, ": write \"%.*s * %.*s\" for a product",
                 number.length, number.start, suffix.length, suffix.start);
    return hint;
}
