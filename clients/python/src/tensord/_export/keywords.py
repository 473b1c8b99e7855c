"""What a call's keywords ask of a model, in its converter's terms."""

from typing import Any

from tensord._trace.fitted_calls import Call

# The last one that is on wins, as it does in the libraries.
_SWITCHES = {"raw_score": "raw", "output_margin": "raw", "pred_leaf": "apply"}
_CHOICES = {
    ("predict_type", "margin"): "inplace_raw",
    ("prediction_type", "RawFormulaVal"): "raw",
    ("prediction_type", "Probability"): "predict_proba",
}
# They change no value. Of those that describe columns, the converter reads the same from the model.
_IDLE = {
    *("check_input", "n_jobs", "nthread", "num_threads", "silent", "strict_shape", "thread_count", "verbose"),
    *("cat_features", "enable_categorical", "feature_names", "feature_types", "validate_features"),
}


def meaning(call: Call) -> tuple[str, dict[str, Any]]:
    """Which of the converter's `Methods` it asks for, and the keywords that are left for the converter."""
    method = "apply" if call.method == "calc_leaf_indexes" else call.method
    given, left = {**call.holder_options, **call.options}, {}
    for option, result in _SWITCHES.items():
        if given.pop(option, False):
            method = result
    for option, value in given.items():
        if isinstance(value, str) and (option, value) in _CHOICES:
            method = _CHOICES[option, value]
        elif option not in _IDLE and not (option == "ntree_end" and value == call.fitted.tree_count_):
            left[option] = value
    return method, left
