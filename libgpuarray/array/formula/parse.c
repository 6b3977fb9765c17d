/* Precedence climbing. Each function that reads an expression gives the step that holds its value.
 */
#include "array/formula/parse.h"

#include <math.h>

#include "array/formula/hints.h"
#include "array/formula/literal.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/words.h"

/* Python's, loosest first. */
typedef enum level {
    FOREIGN, /* C's, which no expression takes */
    CONDITIONAL,
    OR,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    SIGN,
    POWER,
    ATOM, /* a name, a number, a call, or anything in brackets */
} level;

typedef struct symbol {
    const char *text;
    level level;
    ga_op_id op;
} symbol;

/* A symbol comes before any shorter one that it begins with. */
static const symbol infixes[] = {
    {"if", CONDITIONAL, GA_OP_WHERE},
    {"or", OR, GA_OP_LOGICAL_OR},
    {"and", AND, GA_OP_LOGICAL_AND},
    {"||", FOREIGN, GA_OP_LOGICAL_OR},
    {"&&", FOREIGN, GA_OP_LOGICAL_AND},
    {"<<", SHIFT, GA_OP_BITWISE_LEFT_SHIFT},
    {">>", SHIFT, GA_OP_BITWISE_RIGHT_SHIFT},
    {"==", COMPARISON, GA_OP_EQUAL},
    {"!=", COMPARISON, GA_OP_NOT_EQUAL},
    {"<=", COMPARISON, GA_OP_LESS_EQUAL},
    {">=", COMPARISON, GA_OP_GREATER_EQUAL},
    {"<", COMPARISON, GA_OP_LESS},
    {">", COMPARISON, GA_OP_GREATER},
    {"|", BIT_OR, GA_OP_BITWISE_OR},
    {"^", BIT_XOR, GA_OP_BITWISE_XOR},
    {"&", BIT_AND, GA_OP_BITWISE_AND},
    {"+", SUM, GA_OP_ADD},
    {"-", SUM, GA_OP_SUBTRACT},
    {"**", POWER, GA_OP_POW},
    {"*", PRODUCT, GA_OP_MULTIPLY},
    {"//", PRODUCT, GA_OP_FLOOR_DIVIDE},
    {"/", PRODUCT, GA_OP_DIVIDE},
    {"%", PRODUCT, GA_OP_REMAINDER},
    {0},
};

static const symbol prefixes[] = {
    {"not", NOT, GA_OP_LOGICAL_NOT},
    {"-", SIGN, GA_OP_NEGATIVE},
    {"+", SIGN, GA_OP_POSITIVE},
    {"~", SIGN, GA_OP_BITWISE_INVERT},
    {0},
};

static const char *const keywords[] = {"and", "else", "if", "not", "or", "True", "False"};

static const struct {
    const char *name;
    ga_operand number;
} constants[] = {
    {"pi", {GA_OPERAND_REAL, .re = M_PI}},      {"e", {GA_OPERAND_REAL, .re = M_E}},
    {"inf", {GA_OPERAND_REAL, .re = INFINITY}}, {"nan", {GA_OPERAND_REAL, .re = NAN}},
    {"True", {GA_OPERAND_BOOL, .i = 1}},        {"False", {GA_OPERAND_BOOL, .i = 0}},
};

typedef struct parser {
    const char *text;
    const char *at; /* never at a space */
    int depth;
    level outermost; /* of the expression that was read last */
    ga_word literal; /* the last one that was read */
    ga_formula *formula;
    ga_word names[GA_MAX_FORMULA_ARGS];
} parser;

/* ---- Reading words and symbols ---- */

static int column(const parser *p)
{
    return (int)(p->at - p->text) + 1;
}

static void advance(parser *p, size_t length)
{
    p->at = ga_past_spaces(p->at + length);
}

static bool sees(const parser *p, const char *text)
{
    if (*p->at != *text)
        return false;
    return ga_is_letter(*text) ? ga_word_is(ga_identifier_at(p->at), text)
                               : strncmp(p->at, text, strlen(text)) == 0;
}

static bool take(parser *p, const char *text)
{
    const bool found = sees(p, text);
    if (found)
        advance(p, strlen(text));
    return found;
}

static const symbol *seen_among(const parser *p, const symbol *symbols)
{
    for (; symbols->text; symbols++)
        if (sees(p, symbols->text))
            return symbols;
    return NULL;
}

static bool sees_keyword(const parser *p)
{
    for (int i = 0; i < GA_LENGTH(keywords); i++)
        if (sees(p, keywords[i]))
            return true;
    return false;
}

static ga_status fail_expected(const parser *p, const char *what)
{
    const unsigned char byte = (unsigned char)*p->at;
    if (!byte)
        return ga_fail(GA_ERR_FORMAT, "column %d: expected %s, but the formula ends", column(p),
                       what);
    if (byte < ' ' || byte > '~')
        return ga_fail(GA_ERR_FORMAT, "column %d: expected %s, but found the byte 0x%02x",
                       column(p), what, byte);
    const ga_habit *habit = ga_foreign_symbol_at(p->at);
    if (habit)
        return ga_fail(GA_ERR_FORMAT, "column %d: a formula has no \"%s\": write \"%s\"", column(p),
                       habit->text, habit->instead);
    if (byte == '[')
        return ga_fail(
            GA_ERR_FORMAT,
            "column %d: a formula has no \"[\": group with \"(\", and slice with ga_slice",
            column(p));
    return ga_fail(GA_ERR_FORMAT, "column %d: expected %s, but found \"%.*s\"", column(p), what,
                   (int)ga_larger(ga_identifier_at(p->at).length, 1), p->at);
}

/* ---- Operators that do not do what was meant ---- */

static bool is_bitwise(level binding)
{
    return binding >= BIT_OR && binding <= BIT_AND;
}

static bool is_arithmetic(level binding)
{
    return binding == SUM || binding == PRODUCT;
}

static bool is_decimal(const char *number)
{
    return ga_is_digit(number[0]) && !(number[0] == '0' && ga_is_letter(number[1]));
}

/* An operator, with the outermost ones of its two sides. */
typedef struct joint {
    const char *at;
    level left, right;
    ga_word literal; /* that ends just before it, or an empty word */
} joint;

/* Whether a ^ is written as people write powers: 3^2, 10 ^ -3, 2^n, x^2 or x^3 + 1. Masks are not:
 * they have other bases, hexadecimal digits or shifts, as in 6 ^ 3, 0x2^15 and x >> 2 ^ 1. */
static bool looks_like_power(const joint *caret)
{
    const char *next = ga_past_spaces(caret->at + 1);
    const bool is_tight = next == caret->at + 1 && !strchr(" \t\r\n", caret->at[-1]);
    const bool has_base = caret->literal.length > 0 && is_decimal(caret->literal.start);
    const bool has_exponent = is_decimal(next + (*next == '-' || *next == '+'));
    const bool has_usual_base =
        (ga_word_is(caret->literal, "2") || ga_word_is(caret->literal, "10")) &&
        caret->left > SHIFT;
    if (is_tight && has_exponent)
        return has_base || (next[0] == '2' && !ga_is_digit(next[1])) ||
               is_arithmetic(caret->left) || is_arithmetic(caret->right);
    return has_usual_base && (is_tight || has_exponent);
}

/* In "i > 1 & i < 3" the & lies between two comparisons. In "i > 1 & mask" only the dtypes show the
 * mistake, so the step is marked for its evaluation. */
static ga_status check_comparison(parser *p, const joint *comparison, bool chained, int left,
                                  int right)
{
    ga_formula_step *steps = p->formula->steps;
    if (chained && steps[left].is_compared)
        return ga_fail(GA_ERR_FORMAT, "column %d: " GA_BRACKETS_ADVICE, steps[left].column);
    steps[left].is_compared = is_bitwise(comparison->left);
    steps[right].is_compared = is_bitwise(comparison->right);
    return GA_OK;
}

/* ---- Expressions ---- */

static int add_step(parser *p, ga_formula_step step)
{
    p->formula->steps[p->formula->step_count] = step;
    return p->formula->step_count++;
}

static int add_operation(parser *p, int at, ga_op_id id, int a, int b, int c)
{
    return add_step(
        p, (ga_formula_step){GA_FORMULA_OPERATION, at, .op = ga_op_of(id), .operands = {a, b, c}});
}

static ga_status read_expression(parser *p, level loosest, int *value);

/* After the opening bracket. */
static ga_status read_call(parser *p, ga_word name, int at, int *value)
{
    const ga_dtype dtype = ga_dtype_named(name.start, (size_t)name.length);
    const ga_op *op = dtype ? ga_op_of(GA_OP_CAST) : ga_op_named(name.start, (size_t)name.length);
    if (!op)
        return ga_fail(GA_ERR_FORMAT, "column %d: there is no function \"%.*s\"%s", at, name.length,
                       name.start, ga_hint_for_name(name).text);
    ga_formula_step call = {GA_FORMULA_OPERATION, at, .op = op, .dtype = dtype};
    int count = 0;
    for (; !take(p, ")"); count++) {
        GA_TRY(read_expression(p, CONDITIONAL, &call.operands[count % GA_MAX_STEP_OPERANDS]));
        if (!take(p, ",") && !sees(p, ")"))
            return fail_expected(p, "an operator, \",\" or \")\"");
    }
    if (count != op->arity)
        return ga_fail(GA_ERR_FORMAT, "column %d: %.*s takes %d argument%s, and is given %d", at,
                       name.length, name.start, op->arity, op->arity == 1 ? "" : "s", count);
    *value = add_step(p, call);
    return GA_OK;
}

static int argument_named(const parser *p, ga_word name)
{
    for (int i = 0; i < p->formula->argument_count; i++)
        if (ga_words_equal(p->names[i], name))
            return i;
    return -1;
}

static ga_status read_name(parser *p, int *value)
{
    const ga_word name = ga_identifier_at(p->at);
    const int at = column(p);
    if (!name.length || (sees_keyword(p) && !sees(p, "True") && !sees(p, "False")))
        return fail_expected(p, "a value");
    advance(p, (size_t)name.length);
    if (take(p, "("))
        return read_call(p, name, at, value);

    *value = argument_named(p, name);
    for (int i = 0; *value < 0 && i < GA_LENGTH(constants); i++)
        if (ga_word_is(name, constants[i].name))
            *value = add_step(
                p, (ga_formula_step){GA_FORMULA_NUMBER, at, .number = constants[i].number});
    if (*value < 0)
        return ga_fail(GA_ERR_FORMAT,
                       "column %d: \"%.*s\" is not among the names before the arrow%s", at,
                       name.length, name.start, ga_hint_for_name(name).text);
    return GA_OK;
}

static ga_status read_literal(parser *p, int *value)
{
    ga_formula_step step = {GA_FORMULA_NUMBER, .column = column(p)};
    p->literal.start = p->at;
    GA_TRY(ga_literal_read(&p->at, step.column, &step.number));
    p->literal.length = (int)(p->at - p->literal.start);
    advance(p, 0);
    *value = add_step(p, step);
    return GA_OK;
}

static ga_status read_atom(parser *p, int *value)
{
    if (take(p, "(")) {
        GA_TRY(read_expression(p, CONDITIONAL, value));
        return take(p, ")") ? GA_OK : fail_expected(p, "an operator or \")\"");
    }
    const bool is_literal = ga_is_digit(p->at[0]) || (p->at[0] == '.' && ga_is_digit(p->at[1]));
    return is_literal ? read_literal(p, value) : read_name(p, value);
}

static ga_status read_operand(parser *p, level loosest, int *value)
{
    const symbol *prefix = seen_among(p, prefixes);
    if (!prefix || prefix->level < loosest) {
        GA_TRY(read_atom(p, value));
        p->outermost = ATOM;
        return GA_OK;
    }
    const int at = column(p);
    take(p, prefix->text);
    GA_TRY(read_expression(p, prefix->level, value));
    *value = add_operation(p, at, prefix->op, *value, 0, 0);
    p->outermost = prefix->level;
    return GA_OK;
}

/* After "value if". */
static ga_status read_conditional(parser *p, int at, int *value)
{
    int condition, otherwise;
    GA_TRY(read_expression(p, OR, &condition));
    if (!take(p, "else"))
        return fail_expected(p, "an operator or \"else\"");
    GA_TRY(read_expression(p, CONDITIONAL, &otherwise));
    *value = add_operation(p, at, GA_OP_WHERE, condition, *value, otherwise);
    return GA_OK;
}

/* Reads an operator and its right side. `left` is its other operand. */
static ga_status read_right(parser *p, const symbol *infix, bool chained, int left, int *right)
{
    const int at = column(p);
    joint read = {p->at, p->outermost, .literal = p->literal};
    if (ga_past_spaces(p->literal.start + p->literal.length) != p->at)
        read.literal.length = 0;
    take(p, infix->text);

    /* Only ** groups from the right, and takes a sign there. */
    GA_TRY(read_expression(p, infix->level == POWER ? SIGN : infix->level + 1, right));
    read.right = p->outermost;
    p->outermost = infix->level;
    if (infix->level == BIT_XOR && looks_like_power(&read))
        return ga_fail(
            GA_ERR_FORMAT,
            "column %d: ^ is bitwise_xor: write \"**\" for a power, or else call bitwise_xor", at);
    return infix->level == COMPARISON ? check_comparison(p, &read, chained, left, *right) : GA_OK;
}

static ga_status read_operators(parser *p, level loosest, int *value)
{
    int compared = -1; /* the right side of a comparison just read: a < b < c is a < b and b < c */
    for (const symbol *infix; (infix = seen_among(p, infixes)) && infix->level >= loosest;) {
        const int at = column(p);
        if (take(p, "if"))
            return read_conditional(p, at, value);

        const bool chained = infix->level == COMPARISON && compared >= 0;
        const int left = chained ? compared : *value;
        int right;
        GA_TRY(read_right(p, infix, chained, left, &right));
        const int result = add_operation(p, at, infix->op, left, right, 0);
        *value = chained ? add_operation(p, at, GA_OP_LOGICAL_AND, *value, result, 0) : result;
        compared = infix->level == COMPARISON ? right : -1;
    }
    return GA_OK;
}

static ga_status read_expression(parser *p, level loosest, int *value)
{
    if (p->depth++ > GA_MAX_FORMULA_NESTING)
        return ga_fail(GA_ERR_LIMIT, "column %d: the formula is nested over %d deep", column(p),
                       GA_MAX_FORMULA_NESTING);
    GA_TRY(read_operand(p, loosest, value));
    GA_TRY(read_operators(p, loosest, value));
    p->depth--;
    return GA_OK;
}

/* ---- The whole ---- */

static ga_status read_argument_name(parser *p)
{
    const ga_word name = ga_identifier_at(p->at);
    if (!name.length || sees_keyword(p))
        return fail_expected(p, "an argument's name, as in \"x, y -> x + y\"");
    if (argument_named(p, name) >= 0)
        return ga_fail(GA_ERR_FORMAT, "column %d: two arguments are named \"%.*s\"", column(p),
                       name.length, name.start);
    if (p->formula->argument_count == GA_MAX_FORMULA_ARGS)
        return ga_fail(GA_ERR_LIMIT, "column %d: a formula has at most %d arguments", column(p),
                       GA_MAX_FORMULA_ARGS);
    p->names[p->formula->argument_count++] = name;
    add_step(p, (ga_formula_step){GA_FORMULA_ARGUMENT, .column = column(p)});
    advance(p, (size_t)name.length);
    return GA_OK;
}

static ga_status read_formula(parser *p)
{
    while (!take(p, "->")) {
        GA_TRY(read_argument_name(p));
        if (!take(p, ",") && !sees(p, "->"))
            return fail_expected(p, "\",\" or \"->\", as in \"x, y -> x + y\"");
    }
    GA_TRY(read_expression(p, CONDITIONAL, &p->formula->result));
    return *p->at ? fail_expected(p, "an operator") : GA_OK;
}

ga_status ga_formula_parse(const char *text, ga_formula *formula)
{
    const size_t length = strnlen(text, GA_MAX_FORMULA_LENGTH + 1);
    if (length > GA_MAX_FORMULA_LENGTH)
        return ga_fail(GA_ERR_LIMIT, "the formula is over %d bytes long", GA_MAX_FORMULA_LENGTH);

    /* No byte makes more steps than the two of a chained comparison. */
    *formula = (ga_formula){.steps = ga_reallocate(NULL, 2 * length, sizeof(ga_formula_step))};
    if (!formula->steps)
        return GA_ERR_MEMORY;
    parser p = {.text = text, .at = ga_past_spaces(text), .literal = {text, 0}, .formula = formula};
    const ga_status status = read_formula(&p);
    if (status != GA_OK) {
        free(formula->steps);
        *formula = (ga_formula){0};
    }
    return status;
}
