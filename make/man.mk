# make man  the manual, in share/man, where `man` finds it once bin/ is on PATH
MAN := $(O)/share/man
MAN_PAGES := $(patsubst $(O)/bin/%,$(MAN)/man1/%.1,$(PROGRAMS)) \
  $(patsubst man/%,$(MAN)/man5/%,$(wildcard man/*.5)) \
  $(patsubst man/%,$(MAN)/man7/%,$(wildcard man/*.7))

.PHONY: man
all: man
man: $(MAN_PAGES)

$(MAN)/man1/%.1: $(O)/bin/%
	@mkdir -p $(@D)
	$< --help=man > $@

$(MAN)/man5/%: man/%
	install -D -m 644 $< $@

$(MAN)/man7/%: man/%
	install -D -m 644 $< $@
