"""The four models. Each module holds a `fit_...` function and the result that it returns."""
