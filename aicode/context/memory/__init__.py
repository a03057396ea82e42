"""What earlier runs learned and the user wrote down: a graph for each project, and one that all of them share."""
