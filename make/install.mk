# make install, make uninstall  under $(DESTDIR)$(PREFIX)
# make dist                     weft-VERSION.tar.gz, the sources of the last commit
# make deb                      weft_VERSION_ARCH.deb
# make install-test             installs in all these ways, and uses what was installed
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define WEFT_VERSION "\(.*\)"/\1/p' src/lib/weft/core.h)

# What the scripts must know of the build. PREFIX and DESTDIR may hold any character.
PACKAGE_GOALS := install uninstall dist deb install-test
$(PACKAGE_GOALS): export WEFT_VERSION := $(VERSION)
$(PACKAGE_GOALS): export WEFT_SONAME := $(SONAME)
$(PACKAGE_GOALS): export WEFT_BUILT := $(O)
$(PACKAGE_GOALS): export WEFT_PROGRAMS := $(notdir $(PROGRAMS))
$(PACKAGE_GOALS): export WEFT_STATIC_LIBS := $(LIB_LIBS) -pthread
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

.PHONY: $(PACKAGE_GOALS)

install deb: all
install uninstall dist deb:
	@scripts/package/$@.sh

install-test: all
	+@tests/install/check.sh
