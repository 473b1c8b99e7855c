"""Whole tables through `Pipeline.transform`, in this process."""
