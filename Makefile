.PHONY: build test demo demo-proof lint docs

build test demo demo-proof docs: node_modules/.package-lock.json
	@npm run --silent $@

lint: node_modules/.package-lock.json
	@npm run --silent lint
	@npm run --silent typecheck
	@npm run --silent docs:check

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
