"""The MLflow view of run folders. No other package imports mlflow."""
