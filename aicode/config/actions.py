"""The one table of actions. Keys, the footer, the help, the palette and the manual are all made from it."""

from typing import NamedTuple


class Action(NamedTuple):
    name: str
    default_keys: str
    """As in the `keys` setting, with spaces between. No key belongs to two actions."""
    label: str
    help: str


MOVING = "Moving about"
GROUPS = {
    "Task": [
        Action("task", "n", "New task", "Write a new task"),
        Action("race", "ctrl+t", "Race", "Start the task as a race: several agents try, and the evidence picks"),
        Action("strategy", "M ctrl+n", "Strategy", "Pick how the next task is run: workflow, team, race, swarm or ask"),
        Action("workflow", "w ctrl+o", "Workflow", "Pick the workflow for the next task"),
        Action("agents", "B ctrl+l", "Agents", "Pick the agents for the next task"),
        Action("history", "f9", "History", "Find an earlier task. In an empty task box, ↑ recalls the last"),
        Action("newline", "ctrl+j shift+enter", "New line", "Begin a new line in a text box"),
    ],
    "Run": [
        Action("review", "v", "Review", "Review the change, file by file"),
        Action("prompt", "p", "Prompt", "Show the prompt of the selected step"),
        Action("say", "s", "Say", "Steer the run, answer its question, or follow up"),
        Action("interrupt", "S", "Interrupt", "Interrupt the agent with a message"),
        Action("scene", "V f7", "Watch", "Open the run's team chat, race or swarm"),
        Action("pause", "Z f6", "Pause", "Let the steps under way finish and start no more, or go on again"),
        Action("cancel", "x", "Cancel", "Stop the run, and keep its work"),
        Action("resume", "r", "Resume", "Go on with a stopped run, or check edits made by hand"),
        Action("allow", "P", "Permit", "Allow the commands that its agents were refused"),
        Action("rewind", "R", "Rewind", "Go back to how the selected step left the files"),
        Action("open", "o", "Open agent", "Pause the run, and go on in the agent's own interface"),
        Action("shell", "!", "Shell", "Pause the run, and open a shell in its workspace"),
    ],
    "Result": [
        Action("apply", "a", "Apply", "Merge the change, or the marked files, into your own"),
        Action("undo", "z", "Undo", "Take back the last apply, or change of a setting"),
        Action("pick", "u", "Use", "Use this candidate as the result, or start this plan"),
        Action("accept", "A", "Accept", "Accept old failures and edits to existing tests"),
        Action("branch", "b", "Branch", "Commit the change to a new branch"),
        Action("discard", "d", "Discard", "Drop the run and its workspace, or forget a memory"),
    ],
    "Diff": [
        Action("comment", "c", "Comment", "Comment on this line, or edit its comment"),
        Action("send", "C", "Send", "Send all comments back as one follow-up"),
        Action("mark", "space", "Mark", "Mark a file to apply or two nodes for their path, or unfold a tool call"),
        Action("split", "|", "Split", "Switch between unified and side by side"),
        Action("next_file", "J", "Next file", "Go to the next file"),
        Action("previous_file", "K", "Previous file", "Go to the previous file"),
        Action("next_remark", "f", "Finding", "Go to the next finding, comment or match"),
    ],
    "Graph": [
        Action("explore", "E ctrl+g", "Graph", "Explore the code graph"),
        Action("memory", "m", "Memory", "Switch between the code and the memory"),
        Action("earlier", "H backspace", "Back", "Go back along the trail"),
        Action("later", "L", "Forward", "Go forward again"),
        Action("filter", "F", "Filter", "Show only some kinds of edge and node"),
        Action("task_about", "t", "Task", "Begin a task about this symbol, or from this run's"),
    ],
    "Settings": [
        Action("settings", ", f2", "Settings", "Open the config studio"),
        Action("add", "i insert", "Add", "Add an agent, a step or another entry"),
        Action("remove", "D delete", "Remove", "Remove this entry, or unset this value"),
        Action("move_up", "< shift+up", "Earlier", "Move this entry up its list"),
        Action("move_down", "> shift+down", "Later", "Move this entry down its list"),
        Action("test", "X f5", "Test", "Send this agent one tiny prompt"),
        Action("yaml", "Y f3", "YAML", "Switch between the form and the YAML"),
        Action("file", "W f4", "File", "Pick the file that changes go to"),
        Action("save", "ctrl+s", "Save", "See the diff of your settings, and save them"),
    ],
    MOVING: [
        Action("enter", "enter", "Go in", "Start, confirm, or go into the selection"),
        Action("back", "escape", "Back", "Back out, and clear notifications"),
        Action("down", "j down", "Down", "Down a line"),
        Action("up", "k up", "Up", "Up a line"),
        Action("left", "h left", "Left", "Left: along a long line, to the list, or to what points to a node"),
        Action("right", "l right", "Right", "Right: along a long line, to the details, or to what a node points to"),
        Action("page_down", "pagedown ctrl+d", "Page down", "Down a page"),
        Action("page_up", "pageup ctrl+u", "Page up", "Up a page"),
        Action("top", "g home", "Top", "To the top"),
        Action("bottom", "G end", "End", "To the end, where a transcript follows again"),
        Action("panel", "1 2 3 4", "Panel", "Go to the panel with that number"),
        Action("next_panel", "tab", "Next panel", "Go to the next panel"),
        Action("previous_panel", "shift+tab", "Previous panel", "Go to the previous panel"),
    ],
    "View": [
        Action("next_tab", "]", "Next tab", "Show the next tab or list, or the next step's diff"),
        Action("previous_tab", "[", "Previous tab", "Show the previous one"),
        Action("search", "/", "Search", "Search or filter this panel as you type"),
        Action("edit", "e ctrl+x", "Edit", "Open $EDITOR at this line or on the task, or edit a memory or a plan"),
        Action("copy", "y", "Copy", "Copy the selection to your clipboard, over SSH too"),
        Action("dashboard", "I f8", "Dashboard", "Show how runs and agents have done"),
        Action("zoom", "+", "Enlarge", "Let this panel fill the screen, or put it back"),
        Action("theme", "T", "Theme", "Pick a theme"),
        Action("palette", "ctrl+p :", "Actions", "Find an action by name"),
        Action("help", "? f1", "Keys", "List the keys"),
        Action("quit", "q ctrl+q ctrl+c", "Quit", "Leave the app. Runs go on"),
    ],
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}
