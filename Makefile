.PHONY: demo test test-lists bench setup

# These builds leave out debug information, and the index of the system's modules, to save time.
# `make test FLAGS=` keeps both, for a debugger or a backtrace with line numbers.
FLAGS = -debug-info-format none -Xswiftc -index-ignore-system-modules

demo: setup
	swift run $(FLAGS) Tour

# FILTER=MovingTests runs only the tests that match.
test: setup
	swift test $(FLAGS) $(if $(FILTER),--filter '$(FILTER)')

# The tests that hold under SWIFTDATA_IMITATE=ios17 and ios18 too.
test-lists: setup
	swift test $(FLAGS) --filter 'OrderedListTests|List(Sync|Cost)Tests|\.ConvergenceTests|(KeptOrder|OrdinaryCodeSync|OutlineSync|SubclassSync|IndexedList)Tests'

# TRACES=folder adds the editing traces. See docs/performance.md.
bench: setup
	scripts/couchdb swift run --package-path Benchmarks -c release Benchmarks --chart docs/scaling.svg \
		$(if $(TRACES),--traces "$(TRACES)")

setup:
	@test "$$(uname)" != Linux || test -e /usr/include/sqlite3.h || scripts/install libsqlite3-dev
	@test "$$(uname)" != Linux || test -e /usr/include/openssl/evp.h || scripts/install libssl-dev
