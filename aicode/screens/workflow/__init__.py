"""The first screen: a task box, the runs, and the selected one in detail."""
