# Targets for development.  Those that people call start a script, which
# installs what is missing and only then calls make again to build.

.PHONY: deps test test-sanitize test-cassert test-valgrind test-minors \
	test-services fuzz sqlsmith soak lint lint-layers demo bench dist deb psql stop

deps:
	@test/harness/install-packages build

# $(call given,VARIABLE,PATTERN) names the files that the command line chose.
given = $(if $(filter command line,$(origin $(1))),$(patsubst %,$(2),$($(1))))

test:
	+@test/harness/run $(T) $(call given,REGRESS,sql/%.sql) \
		$(call given,ISOLATION,test/isolation/specs/%.spec) \
		$(call given,TAP,test/t/%.pl) $(call given,UNIT,test/unit/%.c)

test-sanitize:
	+@VARIANT=sanitize test/harness/run $(or $(T),unit regress isolation)

# Debian 12 has the source of this major version only.
DEBIAN_MAJOR = 15

test-cassert:
	@$(MAKE) -s test PG=$(DEBIAN_MAJOR)-cassert

# Valgrind takes seconds to start each parallel worker, and "splits" starts
# hundreds, so that test goes first.
test-valgrind:
	@VALGRIND=yes PGCTLTIMEOUT=600 PG_TEST_TIMEOUT_DEFAULT=3600 \
		$(MAKE) -s test PG=$(DEBIAN_MAJOR)-cassert T='$(or $(T),splits regress isolation)'

# Build with the latest minor release's headers for two earlier servers.  The
# earliest only has to load the library, as some of its own behaviour differs.
test-minors:
	@headers=$$(test/harness/find-tool headers $(DEBIAN_MAJOR)) && \
		$(MAKE) -s -j"$$(nproc)" PG=15.1 VARIANT=minors includedir_server="$$headers" all && \
		$(MAKE) -s PG=15.14 VARIANT=minors includedir_server="$$headers" \
			test T='$(or $(T),regress isolation)'

fuzz:
	+@test/harness/fuzz $(T)

sqlsmith:
ifdef PG
	+@test/sqlsmith/run
else
	@$(MAKE) -s sqlsmith PG=$(DEBIAN_MAJOR)-cassert
endif

soak:
	+@VERBOSE=1 test/harness/run test/soak/soak.pl

demo:
	+@test/demo/run

test-services:
	+@test/services/run $(T)

lint:
	+@test/harness/lint $(T)

lint-layers: $(OBJS)
	@test/harness/check-layers $(OBJS)

bench:
	+@bench/run $(ARGS)

DIST = hivefdw-$(shell sed -n 's/^  "version": "\(.*\)",/\1/p' META.json)

dist:
	git archive --prefix=$(DIST)/ -o $(DIST).tar.gz HEAD

# Packaging builds in a copy, since it cleans the tree and writes beside it.
deb:
	@test/harness/install-packages deb
	rm -rf build/deb && mkdir -p build/deb/source
	tar -c --exclude=./build --exclude=./results --exclude-vcs . | tar -x -C build/deb/source
	cd build/deb/source && unset MAKEFLAGS PG_CONFIG && pg_buildext updatecontrol && \
		dpkg-buildpackage --build=binary --no-sign
	@ls build/deb/*.deb

build/generate: bench/generate.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall $(COPT) -o $@ $<

psql:
	+@test/harness/cluster start && test/harness/cluster psql

stop:
	@test/harness/cluster stop

# The way to that cluster is kept in build/.
clean: stop

ifdef PGXS

SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -g -O1 \
	-U_FORTIFY_SOURCE

# That server is built for a short compile time, but we test the code that ships.
ifneq ($(filter %-cassert,$(PG)),)
override CFLAGS += -O2
endif

ifeq ($(VARIANT),sanitize)
override CFLAGS += $(SANITIZE)
SANITIZER_RUNTIME = $(shell $(CC) -print-file-name=libasan.so)
endif

ifeq ($(VARIANT),fuzz)
clang_runtime = $(shell $(CC) -print-file-name=libclang_rt.$(1)-$(shell uname -m).$(2))

CC = clang
override CFLAGS += $(SANITIZE) -fsanitize=fuzzer-no-link -shared-libasan \
	-Wno-unknown-warning-option -Wno-ignored-optimization-argument \
	-Wno-ignored-attributes
SANITIZER_RUNTIME = $(call clang_runtime,asan,so)
SQL_FUNCTIONS += fuzz_main;

# The coverage hooks are libFuzzer's, so even the plain library needs it.
SHLIB_LINK += $(call clang_runtime,fuzzer_no_main,a) -lstdc++

$(BUILD)/fuzz/%.so: $(BUILD)/test/fuzz/%.o $(BUILD)/test/harness/fuzz_driver.o \
		$(OBJS) build/exports.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -o $@ $(filter %.o,$^) $(LDFLAGS) $(SHLIB_LINK)
endif

# An empty library that starts the sanitizer before any other library starts.
# Started by another's first malloc, it can deadlock inside gettext.
build/start-$(VARIANT).so:
	@mkdir -p $(@D)
	echo 'static int unused __attribute__((used));' | \
		$(CC) -fsanitize=address -fPIC -xc - -shared -Wl,-z,initfirst -o $@

# Unit tests link from an archive, so each takes only the files that it calls.
TEXT_SRCS = $(filter src/text/%,$(SRCS))
ARM_CC = aarch64-linux-gnu-gcc
ARM_FLAGS = -O2 -Wall -fno-strict-aliasing -fwrapv $(COPT) -D_GNU_SOURCE \
	$(PG_CPPFLAGS) -I$(includedir_server)

$(BUILD)/unit.a: $(OBJS)
	rm -f $@ && $(AR) crs $@ $^

$(BUILD)/unit/%: $(BUILD)/test/unit/%.o $(BUILD)/unit.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $^ $(LDFLAGS) -L$(pkglibdir) -lpgcommon -lpgport $(LIBRARIES)

# A module for the services tests, with its own copy of the stores.
$(BUILD)/read_ranges.so: $(BUILD)/test/services/read_ranges.o $(BUILD)/unit.a
	$(CC) $(CFLAGS) -shared -o $@ $^ $(LDFLAGS) $(LIBRARIES)

$(BUILD)/arm/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(ARM_CC) $(ARM_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/arm/text.a: $(TEXT_SRCS:%.c=$(BUILD)/arm/%.o)
	rm -f $@ && aarch64-linux-gnu-ar crs $@ $^

$(BUILD)/unit-arm/%: $(BUILD)/arm/test/unit/%.o $(BUILD)/arm/text.a
	@mkdir -p $(@D)
	$(ARM_CC) -static -o $@ $^ -lm

-include $(wildcard $(BUILD)/test/*/*.d $(BUILD)/arm/*/*/*.d)

# "make -s show-BUILD" tells a script the value of a variable.
show-%:
	@echo '$(subst ','\'',$($*))'

endif
