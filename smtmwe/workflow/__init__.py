"""Steps, the step cache, the scheduler, the cluster and checkpoints."""
