# The store is outputs/mlflow.db, unless MLFLOW_TRACKING_URI names another.
backend: mlflow
patience_seconds: 15  # how long a store may stay silent before logging is left for later
