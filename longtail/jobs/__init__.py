"""The recipes: which stage follows which. Each module is the function or group that `longtail` exports."""
