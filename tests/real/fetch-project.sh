#!/bin/sh
# Fetches a real project with a real bug, and what it needs to be installed with no network.
# Usage: fetch-project.sh PIP FOLDER
set -eu

rm -rf "$2" "$2.partial"
"$1" download -q -d "$2.partial/source" --no-deps --no-binary humanize humanize==4.12.3
"$1" download -q -d "$2.partial/wheels" hatchling hatch-vcs editables pytest==8.4.2 freezegun==1.5.5
mv "$2.partial" "$2"
