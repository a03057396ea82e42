#!/usr/bin/env bash
# Installs real Ollama and llama.cpp servers and a tiny model under PREFIX/models, for tests/real/test_local_models.py.
# Where that cannot be done, it leaves the reason in PREFIX/models/skipped and succeeds: those tests are then skipped.
set -euo pipefail

mkdir -p "${1:?usage: local-models.sh PREFIX}/models"
script=$(cd "$(dirname "$0")" && pwd)/local-models.sh
cd "$1/models"
[[ ! -e model.gguf ]] || exit 0

skip() {
    echo "$1" >skipped
    echo "The tests of real model servers will be skipped: $1" >&2
    exit 0
}

download() {
    # Two environments: in a shared one, Ollama loads llama.cpp's libggml and crashes.
    [[ -x ollama/bin/ollama ]] || micromamba create -y -q -p "$PWD/ollama" -c conda-forge 'ollama=0.24.0=cpu*' ||
        skip "Ollama could not be installed"
    [[ -x llama/bin/llama-server ]] || micromamba create -y -q -p "$PWD/llama" -c conda-forge 'llama.cpp=9222=cpu*' ||
        skip "llama.cpp could not be installed"
    python3 -m venv hub && hub/bin/pip install -q --disable-pip-version-check huggingface_hub &&
        HF_HOME=$PWD/hub/home HF_HUB_DISABLE_TELEMETRY=1 hub/bin/python -c '
import huggingface_hub
huggingface_hub.snapshot_download(
    "HuggingFaceTB/SmolLM2-135M-Instruct", local_dir="weights", allow_patterns=["*.json", "model.safetensors"]
)' || skip "the model could not be downloaded"
}

# Ollama turns the safetensors into GGUF, and llama.cpp makes an 8-bit copy, which both run faster.
convert() {
    port=$(hub/bin/python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    export OLLAMA_HOST=127.0.0.1:$port OLLAMA_NO_CLOUD=1
    ollama/bin/ollama serve &
    trap "kill $!" EXIT
    for _ in {1..240}; do
        ollama/bin/ollama list && break
        sleep 0.25
    done
    echo "FROM ./weights" >Modelfile
    ollama/bin/ollama create tiny -f Modelfile
    llama/bin/llama-quantize "$(ollama/bin/ollama show tiny --modelfile | sed -n 's/^FROM //p')" model.part Q8_0 1
    mv model.part model.gguf
}

if [[ ${2:-} == convert ]]; then
    convert
    exit
fi
[[ $(uname -sm) == "Linux x86_64" ]] || skip "they need Linux on x86-64"
command -v micromamba >/dev/null || skip "micromamba is not installed"
download
"${script%/*}/isolated" .. "$script" .. convert >convert.log 2>&1 || skip "the model could not be converted; see $PWD/convert.log"
rm -rf skipped hub weights Modelfile
