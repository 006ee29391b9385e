# The front door: each target installs the packages that it lacks, then drives CMake.
BUILD ?= build
PREFIX ?= /usr/local
DEVICE ?= auto
MODEL ?= google/vit-base-patch16-224
PYTHON ?= python3
ENGINES ?= $(BUILD)/engines

packages = scripts/install-packages.sh
configure = cmake --preset default -B $(BUILD) --log-level=WARNING

.PHONY: build run classify test test-engines test-metal sanitize fuzz bench bench-gpu bundle wheel lint install clean

build:
	@$(packages) build
	@$(configure) -DANYDEV_TESTS=OFF -DANYDEV_BENCH=OFF
	@cmake --build $(BUILD)

# IMAGE and DEVICE reach the shell as variables, so that any character in them stays as it is.
override IMAGE := $(value IMAGE)
export IMAGE DEVICE MODEL
run: build
	@printf '\n$$ anydev list\n' && $(BUILD)/bin/anydev list
	@printf '\n$$ anydev select %s --explain\n' "$$DEVICE" && $(BUILD)/bin/anydev select "$$DEVICE" --explain
	@printf '\n$$ filter\n' && $(BUILD)/bin/filter --device "$$DEVICE" --output $(BUILD)/filtered.png $${IMAGE:+"$$IMAGE"}

# MODEL is a ViT image classifier's name on Hugging Face, or its folder.
classify:
	@[ -n "$$IMAGE" ] || { echo 'Name a photo: make classify IMAGE=photo.jpg' >&2; exit 2; }
	@$(MAKE) --no-print-directory build
	@[ -d "$$MODEL" ] || MODEL=$$(scripts/download-model.sh $(BUILD) "$$MODEL") && \
	  $(BUILD)/bin/classify --device "$$DEVICE" -- "$$MODEL" "$$IMAGE"

test:
	@$(packages) build test
	@$(configure) -DANYDEV_TESTS=ON -DANYDEV_BENCH=OFF -DANYDEV_PYTHON=ON
	@cmake --build $(BUILD)
	@ANYDEV_CACHE_DIR=$(abspath $(BUILD))/kernel-cache ctest --test-dir $(BUILD) --output-on-failure --parallel $$(nproc)

# Tests against PyTorch, JAX, ONNX Runtime, llama.cpp and hiprtc, which need micromamba. ONLY=onnx runs those so named.
test-engines:
	@$(packages) build test
	@scripts/install-engines.sh "$(ENGINES)"
	@$(configure) -DANYDEV_TESTS=ON -DANYDEV_BENCH=OFF
	@cmake --build $(BUILD)
	@"$(ENGINES)/bin/python" -m pytest tests/engines --anydev-build=$(BUILD) -k "$(ONLY)"

sanitize:
	@$(packages) build test
	@scripts/sanitize.sh $(BUILD) address
	@scripts/sanitize.sh $(BUILD) thread

# Each parser for FUZZ_SECONDS. ONLY=inventory takes one.
fuzz:
	@$(packages) build fuzz
	@cmake --preset fuzz -B $(BUILD)/fuzz --log-level=WARNING
	@cmake --build $(BUILD)/fuzz --target fuzzers
	@scripts/fuzz.sh $(BUILD)/fuzz $(or $(FUZZ_SECONDS),60) $(ONLY)

# The conformance suite on a Mac's GPU, with the Homebrew packages that docs/metal.md lists.
test-metal:
	@$(configure) -DANYDEV_TESTS=ON -DANYDEV_EXAMPLES=OFF -DANYDEV_HIP=OFF \
	  -DLLVM_DIR="$$(brew --prefix llvm@22)/lib/cmake/llvm"
	@cmake --build $(BUILD) --target conformance_test
	@ANYDEV_EXPECT_DEVICES=metal:0 $(BUILD)/bin/conformance_test --gtest_filter='Subjects.*:*/metal_0'

# ONLY=cpu.launch runs the ids with that prefix.
bench:
	@$(packages) build bench
	@scripts/install-peers.sh $(BUILD)/peers "$(ENGINES)"
	@scripts/install-gpu-peers.sh $(BUILD)/peers
	@$(configure) -DANYDEV_BENCH=ON
	@cmake --build $(BUILD) --target anydev-bench
	@$(BUILD)/bin/anydev-bench --json $(BUILD)/bench.json $(ONLY)

# The cuda.* ids alone, into bench-gpu.json. Their peers need the CUDA toolkit. ONLY=cuda.graph narrows them.
bench-gpu:
	@$(packages) build bench
	@scripts/install-gpu-peers.sh $(BUILD)/peers
	@$(configure) -DANYDEV_BENCH=ON
	@cmake --build $(BUILD) --target anydev-bench
	@$(BUILD)/bin/anydev-bench --json $(BUILD)/bench-gpu.json $(or $(ONLY),cuda.)

bundle:
	@$(packages) build test bench
	@$(configure) -DANYDEV_TESTS=ON -DANYDEV_BENCH=ON
	@cmake --build $(BUILD)
	@scripts/bundle.sh $(BUILD)

# PYTHON=python3.12, or any later one, makes one wheel for 3.12 and all after it.
wheel:
	@$(packages) wheel
	@scripts/wheel.sh "$(PYTHON)" $(BUILD)

lint:
	@$(packages) build test bench lint
	@$(configure) -DANYDEV_TESTS=ON -DANYDEV_BENCH=ON -DANYDEV_PYTHON=ON
	@scripts/lint-python.sh $(BUILD)
	@scripts/lint.sh $(BUILD) $(FILES)

install: build
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)
