"""The planner's strategies. Each asks only whether transformations would pay."""
