#include "core/ops/hints.h"

#include "core/base/names.h"

enum { LONGEST_NAME = 48, SHORT_NAME = 4 };

/* Names from NumPy, pandas, PyTorch, Caffe2 and Paddle. Those with no advice only look like an operator's. */
static const struct {
    const char *names, *advice;
} usual[] = {
    {"permute swapaxes moveaxis", "Transpose"},
    {"cat concatenate hstack vstack dstack columnstack", "Concat or Stack"},
    {"view flatten ravel", "Reshape"},
    {"expanddims", "Unsqueeze"},
    {"broadcastto expandas", "Expand"},
    {"take indexselect embedding lookuptable batchgather", "Gather"},
    {"takealongaxis takealongdim indexsample", "GatherElements"},
    {"repeat repeatinterleave sequenceexpand lengthstile", "Tile or SequenceExpandAs"},
    {"copy clone alias assign", "Identity"},
    {"astype to", "Cast"},
    {"elementwiseadd", "Add"},
    {"subtract elementwisesub", "Sub"},
    {"multiply scale square sqr elementwisemul", "Mul"},
    {"divide truedivide truediv reciprocal elementwisediv", "Div"},
    {"remainder fmod", "Mod"},
    {"power", "Pow"},
    {"minimum fmin", "Min"},
    {"maximum fmax relu", "Max"},
    {"absolute fabs", "Abs"},
    {"negative", "Neg"},
    {"rint around", "Round"},
    {"ln", "Log"},
    {"arcsin", "Asin"},
    {"arccos", "Acos"},
    {"arctan", "Atan"},
    {"arctan2", "Atan2"},
    {"expit", "Sigmoid"},
    {"ndtr erfc", "Erf"},
    {"clamp", "Clip"},
    {"isna isnull", "IsNaN"},
    {"fillna nantonum replacenan", "IsNaN, then Where"},
    {"eq", "Equal"},
    {"ne notequal", "Equal, then Not"},
    {"lt lessthan", "Less"},
    {"le lessequal", "LessOrEqual"},
    {"gt greaterthan", "Greater"},
    {"ge greaterequal", "GreaterOrEqual"},
    {"logicaland", "And"},
    {"logicalor", "Or"},
    {"logicalxor", "Xor"},
    {"logicalnot", "Not"},
    {"invert", "BitwiseNot or Not"},
    {"leftshift rightshift bitwiseleftshift bitwiserightshift", "BitShift"},
    {"select maskedfill conditional", "Where"},
    {"sum nansum", "ReduceSum, or SequencePool with mode sum"},
    {"mean average nanmean", "ReduceMean, or SequencePool with mode mean"},
    {"amin nanmin all", "ReduceMin, or SequencePool with mode min"},
    {"amax nanmax any", "ReduceMax, or SequencePool with mode max"},
    {"prod", "ReduceProd"},
    {"dot mm mv matrixmultiply fc linear", "MatMul"},
    {"norm l2normalize", "Normalize"},
    {"nlargest nsmallest argpartition", "TopK"},
    {"digitize searchsorted cut", "Bucketize"},
    {"map isin stringlookup indexget", "Lookup"},
    {"treeensembleclassifier treeensembleregressor randomforest decisiontree", "TreeEnsemble"},
    {"getdummies", "OneHot"},
    {"hash indexhash", "HashBucket"},
    {"std var median quantile percentile first last count", "SequencePool with a mode"},
    {"lengthssum lengthsmean lengthsmax segmentsum segmentmean", "SequencePool with a mode"},
    {"embeddingbag sparselengthssum sparselengthsmean", "Gather, then SequencePool"},
    {"groupby unsortedsegmentsum", "SequenceGroupPool"},
    {"sort sortvalues argsort", "SequenceArgSort, then SequenceGather; or TopK"},
    {"unique dropduplicates", "SequenceDistinct"},
    {"valuecounts bincount", "SequenceCount"},
    {"filter maskedselect booleanmask dropna sequenceerase", "SequenceFilter"},
    {"cumprod cummin cummax ffill ewm", "SequenceScan with a mode"},
    {"shift diff", "SequenceShift"},
    {"rolling", "SequenceRolling"},
    {"arange range lengthsrangefill", "SequenceRange"},
    {"slidingwindowview unfold sequenceenumerate", "SequenceWindows"},
    {"head tail flip sequencereverse", "SequenceSlice"},
    {"padsequence packsegments", "SequencePad"},
    {"unpacksegments", "SequenceUnpad"},
    {"len length", "SequenceLength or StringLength"},
    {"split stringsplit", "Tokenize"},
    {"lower upper", "StringCase"},
    {"strip trim", "StringStrip"},
    {"join", "StringJoin"},
    {"replace", "RegexReplace"},
    {"contains match fullmatch", "RegexFullMatch"},
    {"findall", "RegexFindAll"},
    {"extract regexpextract", "RegexExtract"},
    {"substr", "Substring"},
    {"unquote", "UrlDecode"},
    {"jsonnormalize jsonpathmatch", "JsonExtract"},
    {"tonumeric", "ParseNumber"},
    {"str tostring", "AsString"},
    {"todatetime strptime", "ParseTime"},
    {"strftime", "FormatTime"},
    {"year month day hour weekday dayofweek", "TimePart"},
    {"atanh log1m equalall", NULL},
};

static bool is_among(const char *name, const char *names) {
    for (td_string rest = td_str(names); rest.size;)
        if (td_name_matches(td_split(&rest, ' '), name)) return true;
    return false;
}

static bool has_same_letters(td_string a, td_string b) {
    bool in_a[256] = {0}, in_b[256] = {0};
    for (size_t i = 0; i < a.size; i++) in_a[(unsigned char)td_lower_letter(a.bytes[i])] = true;
    for (size_t i = 0; i < b.size; i++) in_b[(unsigned char)td_lower_letter(b.bytes[i])] = true;
    return !memcmp(in_a, in_b, sizeof in_a);
}

/* Two slips make another operation's name, as in ScatterElements; and so does one new letter in a short name. */
static td_phrase spelling_hint(td_string name, const td_op *const *ops, size_t count) {
    td_hint hint = {.typed = name};
    for (size_t i = 0; i < count; i++) {
        td_string known = td_str(ops[i]->name);
        if (known.size > SHORT_NAME || has_same_letters(name, known)) td_hint_offer(&hint, known);
    }
    return hint.distance <= 1 && td_hint_is_close(&hint) ? td_hint_text(&hint) : (td_phrase){""};
}

td_phrase td_op_hint(td_string typed, const td_op *const *ops, size_t count) {
    if (typed.size > LONGEST_NAME) return (td_phrase){""};
    char name[LONGEST_NAME + 1];
    size_t size = 0;
    for (size_t i = 0; i < typed.size; i++) {
        if (typed.bytes[i] != '_') name[size++] = typed.bytes[i];
        if (typed.bytes[i] == '.') size = 0; /* after a module's name, as in torch.topk */
    }
    name[size] = '\0';
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        if (is_among(name, usual[i].names))
            return usual[i].advice ? td_phrase_of("; try %s", usual[i].advice) : (td_phrase){""};
    return spelling_hint((td_string){name, size}, ops, count);
}

const char *td_op_hint_for_strings(const td_op *op, size_t input) {
    if (input == 0 && strcmp(op->name, "SequenceCount") == 0)
        return "; to count strings, give them to SequenceGroupPool as x and as keys, with mode count";
    return "; Lookup and HashBucket turn strings into ids, and ParseNumber into numbers";
}
