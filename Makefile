.PHONY: build test test-quick soak bench demo demo-proof lint docs

# Flags for the script go in FLAGS: make bench FLAGS=--million
build test test-quick soak bench demo demo-proof docs: node_modules/.package-lock.json
	@npm run --silent $@ -- $(FLAGS)

lint: node_modules/.package-lock.json
	@npm run --silent lint
	@npm run --silent typecheck
	@npm run --silent docs:check

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
