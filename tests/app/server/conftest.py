from support.desk import cluster, desk, either_desk

__all__ = ["cluster", "desk", "either_desk"]
