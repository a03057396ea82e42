def mistake_text(problem: str, task: str, fix: str) -> str:
    return f"{problem}\nThe task was: {task}\nThe fix: {fix}"
