# The front door: each target installs the packages that it lacks, then drives CMake.
BUILD ?= build
PREFIX ?= /usr/local

packages = scripts/install-packages.sh
configure = cmake --preset default -B $(BUILD) --log-level=WARNING

.PHONY: build test lint install clean

build:
	@$(packages) build
	@$(configure) -DANYDEV_TESTS=OFF -DANYDEV_BENCH=OFF
	@cmake --build $(BUILD)

test:
	@$(packages) build test
	@$(configure) -DANYDEV_TESTS=ON -DANYDEV_BENCH=OFF
	@cmake --build $(BUILD)
	@ctest --test-dir $(BUILD) --output-on-failure --parallel $$(nproc)

lint:
	@$(packages) build test lint
	@$(configure) -DANYDEV_TESTS=ON -DANYDEV_BENCH=ON
	@scripts/lint.sh $(BUILD) $(FILES)

install: build
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)
