"""The always-on detector: schedules, events, workers, notices and the canary."""
