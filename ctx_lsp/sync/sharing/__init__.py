"""Publishing tasks and values to teammates."""
