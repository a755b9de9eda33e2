backend: mlflow
