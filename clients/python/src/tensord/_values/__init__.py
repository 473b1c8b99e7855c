"""The values that callers give: arrays, frames and records."""
